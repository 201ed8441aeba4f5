//! Reads function bodies on several threads, with the same result as reading them in turn.
//!
//! Each thread has its own copy of what the module declares. A body that would add to that, or that
//! has an error, is left for the main reader, which takes all bodies in order.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::Reader;
use super::body::ReadBody;
use super::global::Definition;
use crate::ir::Module;
use crate::text::MAX_ITEMS;

/// The least amount of text that is worth starting a thread for.
const BYTES_PER_THREAD: usize = 64 << 10;
/// Each thread copies the module's declarations, which is about this many times quicker than
/// reading them. A thread must save more time than its copy takes.
const COPY_SPEEDUP: usize = 8;

/// A body that another thread has read.
pub(super) struct Draft {
    pub(super) read: ReadBody,
    /// How many items it counts for.
    pub(super) items: usize,
}

impl<'a> Reader<'a> {
    /// By definition: its body, if that could be read apart from the others.
    pub(super) fn read_ahead(&self, definitions: &[Definition]) -> Vec<Option<Draft>> {
        let mut drafts: Vec<_> = definitions.iter().map(|_| None).collect();
        let threads = self.threads_for(definitions);
        if threads > 1 {
            let next = AtomicUsize::new(0);
            let take = || {
                let index = next.fetch_add(1, Ordering::Relaxed);
                Some((index, definitions.get(index)?))
            };
            let work = |_| self.fork(threads).drafts(std::iter::from_fn(take));
            let read: Vec<_> = (0..threads).into_par_iter().with_max_len(1).map(work).collect();
            read.into_iter().flatten().for_each(|(index, draft)| drafts[index] = Some(draft));
        }
        drafts
    }

    fn threads_for(&self, definitions: &[Definition]) -> usize {
        let inside: usize = definitions.iter().map(|it| self.length_of(it)).sum();
        let share = BYTES_PER_THREAD.max((self.text.len() - inside) / COPY_SPEEDUP);
        match definitions.len().min(inside / share) {
            0 | 1 => 1,
            useful => useful.min(rayon::current_num_threads()),
        }
    }

    /// Makes one of several readers. They divide the limit on items among them.
    fn fork(&self, count: usize) -> Reader<'a> {
        let (types, globals) = (self.module.types.clone(), self.module.globals.clone());
        Reader {
            items: MAX_ITEMS - (MAX_ITEMS - self.items) / count,
            module: Module { types, globals, ..Module::default() },
            index: self.index.clone(),
            ..Reader::new(self.text)
        }
    }

    fn drafts<'d>(
        mut self,
        definitions: impl Iterator<Item = (usize, &'d Definition)>,
    ) -> Vec<(usize, Draft)> {
        let (types, globals) = (self.module.types.count(), self.module.globals.len());
        let mut drafts = Vec::new();
        for (index, definition) in definitions {
            let before = self.items;
            let Ok(read) = self.body(definition) else { break };
            if self.module.globals.len() > globals
                || !self.module.kept_groups.is_empty()
                || !self.addressed_blocks.is_empty()
            {
                break;
            }
            if self.module.types.count() > types {
                self.module.types.truncate(types);
            } else {
                drafts.push((index, Draft { read, items: self.items - before }));
            }
        }
        drafts
    }
}
