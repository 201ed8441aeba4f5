//! z3 as a subprocess. Its effort is counted, so an answer does not depend on the machine's speed.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::smt::Query;
use crate::semantics::Bits;

/// Stops the few steps of z3 that do not count their effort.
const BACKSTOP_MILLISECONDS: u32 = 60_000;
/// How many times less effort a hurried solver has.
const HURRY: u32 = 6;
const PREPARE: &str = "simplify propagate-values solve-eqs";
const BLAST: &str = "simplify max-bv-sharing bit-blast sat";

/// Values of variables. One that is missing may be anything.
pub(crate) type Assignment = FxHashMap<Bits, Bits>;

/// z3's own measure of its work.
type Steps = u64;

/// Whether a condition can hold.
pub(crate) enum Answer {
    Never,
    When(Assignment),
    GaveUp,
    /// The solver did not answer as one should.
    Failed(String),
}

#[derive(Clone)]
enum Reply {
    Unsat,
    Sat(Vec<u128>),
    Unknown,
}

/// Solver processes, with the replies that they have given.
struct Pool {
    program: OsString,
    idle: Mutex<Vec<Process>>,
    /// By effort and query.
    replies: Mutex<FxHashMap<(u32, String), (Reply, Steps)>>,
}

#[derive(Clone)]
pub(crate) struct Solver {
    pool: Arc<Pool>,
    effort: u32,
    /// What its answers took, whether or not the pool had them already.
    spent: Arc<AtomicU64>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Solver {
    /// `None` if the program cannot be started.
    pub(crate) fn find(program: OsString, effort: u32) -> Option<Solver> {
        let idle = Mutex::new(vec![Process::start(&program).ok()?]);
        let pool = Arc::new(Pool { program, idle, replies: Mutex::default() });
        Some(Solver { pool, effort, spent: Arc::default() })
    }

    /// The same with an account of its own.
    pub(crate) fn fresh(&self) -> Solver {
        Solver { spent: Arc::default(), ..self.clone() }
    }

    /// What its queries have taken together.
    pub(crate) fn spent(&self) -> Steps {
        self.spent.load(Ordering::Relaxed)
    }

    /// So many halves of what one query may take.
    pub(crate) fn halves(&self, count: u64) -> Steps {
        Steps::from(self.effort) * count / 2
    }

    /// The same with a part of its effort, for what is good to know but need not be.
    pub(crate) fn hurried(&self) -> Solver {
        Solver { effort: self.effort.div_ceil(HURRY), ..self.clone() }
    }

    pub(crate) fn satisfy(&self, condition: Bits) -> Answer {
        if condition.is_literally(0) { Answer::Never } else { self.ask(&Query::new(condition)) }
    }

    pub(crate) fn ask(&self, query: &Query) -> Answer {
        let known = lock(&self.pool.replies).get(&(self.effort, query.text.clone())).cloned();
        let reply = known.map_or_else(|| self.send(query), Ok).map(|(reply, steps)| {
            self.spent.fetch_add(steps, Ordering::Relaxed);
            reply
        });
        match reply {
            Ok(Reply::Unsat) => Answer::Never,
            Ok(Reply::Unknown) => Answer::GaveUp,
            Ok(Reply::Sat(values)) => {
                let pairs = query.variables.iter().zip(values);
                Answer::When(
                    pairs.map(|(&name, value)| (name, Bits::new(name.width(), value))).collect(),
                )
            }
            Err(error) => Answer::Failed(error.to_string()),
        }
    }

    fn send(&self, query: &Query) -> io::Result<(Reply, Steps)> {
        let idle = lock(&self.pool.idle).pop();
        let mut process = idle.map_or_else(|| Process::start(&self.pool.program), Ok)?;
        let reply = process.check(query, self.effort)?;
        lock(&self.pool.idle).push(process);
        lock(&self.pool.replies).insert((self.effort, query.text.clone()), reply.clone());
        Ok(reply)
    }
}

struct Process {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    steps: u32,
}

impl Process {
    fn start(program: &OsString) -> io::Result<Process> {
        let mut command = Command::new(program);
        command.arg("-in").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (input, output) = pipes.ok_or_else(|| io::Error::other("it has no pipes"))?;
        Ok(Process { child, input, output: BufReader::new(output), steps: 0 })
    }

    /// Sends commands and reads all that they print.
    fn exchange(&mut self, commands: &str) -> io::Result<String> {
        self.input.write_all(format!("{commands}\n(echo \"done\")\n").as_bytes())?;
        let mut reply = String::new();
        loop {
            let start = reply.len();
            if self.output.read_line(&mut reply)? == 0 {
                return Err(io::Error::other("it stopped"));
            }
            if reply[start..].trim().trim_matches('"') == "done" {
                return Ok(reply[..start].trim().to_owned());
            }
        }
    }

    fn check(&mut self, query: &Query, effort: u32) -> io::Result<(Reply, Steps)> {
        let floats =
            if query.has_floats { "fpa2bv simplify propagate-values ackermannize_bv" } else { "" };
        let verdict = self.exchange(&format!(
            "(push)\n{}(set-option :rlimit {effort})\
             (check-sat-using (try-for (then {PREPARE} {floats} {BLAST}) {BACKSTOP_MILLISECONDS}))\
             (set-option :rlimit 0)(get-info :rlimit)",
            query.text
        ))?;
        let (verdict, count) = verdict.rsplit_once("(:rlimit").unwrap_or((&verdict, ""));
        // The count runs on from query to query, and some versions print its low half only.
        let count =
            count.trim_matches([' ', ')']).parse::<u64>().map_or(self.steps, |it| it as u32);
        let steps = count.wrapping_sub(std::mem::replace(&mut self.steps, count));
        let is_limit = |text: &str| {
            ["resource limit", "canceled", "timeout"].iter().any(|it| text.contains(it))
        };
        let reply = match verdict.trim() {
            "unsat" => Reply::Unsat,
            "sat" => Reply::Sat(self.values(query.variables.len())?),
            text if text == "unknown" || is_limit(text) => Reply::Unknown,
            text => return Err(io::Error::other(format!("it said `{text}`"))),
        };
        self.input.write_all(b"(pop)\n")?;
        Ok((reply, steps.into()))
    }

    fn values(&mut self, count: usize) -> io::Result<Vec<u128>> {
        if count == 0 {
            return Ok(Vec::new());
        }
        let names: String = (0..count).map(|index| format!(" v{index}")).collect();
        let reply = self.exchange(&format!("(get-value ({names}))"))?;
        let parse = |word: &str| {
            let radix = if word.starts_with('x') { 16 } else { 2 };
            u128::from_str_radix(word.get(1..)?.split(')').next()?, radix).ok()
        };
        let values: Option<Vec<u128>> = reply.split('#').skip(1).map(parse).collect();
        let values = values.filter(|values| values.len() == count);
        values.ok_or_else(|| io::Error::other(format!("it said `{reply}`")))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
