//! The reader's access to tokens: looking at the next one, taking it, or requiring it. These
//! methods also make the errors for a token that was not expected.

use std::borrow::Cow;
use std::str::FromStr;
use std::sync::Arc;

use super::{Reader, Result};
use crate::text::lexer::{Token, TokenKind, bracket_end, token_at};
use crate::text::{MAX_ITEMS, MAX_NESTING, ParseError, escape};

impl<'a> Reader<'a> {
    /// Takes the current token.
    #[inline]
    pub(super) fn advance(&mut self) -> Token {
        let token = self.token;
        self.seek(token.end);
        token
    }

    #[inline]
    pub(super) fn seek(&mut self, offset: usize) {
        self.previous_end = offset;
        self.token = token_at(self.text.as_bytes(), offset);
    }

    /// The token after the current one.
    pub(super) fn peek(&self) -> Token {
        token_at(self.text.as_bytes(), self.token.end)
    }

    /// Reads something at another place, and comes back.
    pub(super) fn elsewhere<T>(&mut self, offset: usize, read: impl FnOnce(&mut Self) -> T) -> T {
        let saved = (self.token, self.previous_end);
        self.seek(offset);
        let result = read(self);
        (self.token, self.previous_end) = saved;
        result
    }

    /// Reads something that may contain itself.
    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= MAX_NESTING {
            return self.too_deep();
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Counts one more thing that takes memory.
    #[inline]
    pub(super) fn count_item(&mut self) -> Result<()> {
        self.items += 1;
        if self.items > MAX_ITEMS {
            self.too_many("instructions and constants", MAX_ITEMS)
        } else {
            Ok(())
        }
    }

    #[cold]
    pub(super) fn too_many<T>(&self, what: &str, limit: usize) -> Result<T> {
        self.fail(format!("a module may have at most {limit} {what}"))
    }

    pub(super) fn too_deep<T>(&self) -> Result<T> {
        self.fail(format!("types and constants may nest at most {MAX_NESTING} deep"))
    }

    #[inline]
    pub(super) fn text_of(&self, token: Token) -> &'a str {
        &self.text[token.start..token.end]
    }

    /// What follows a token's sigil.
    #[inline]
    pub(super) fn after_sigil(&self, token: Token) -> &'a str {
        &self.text[token.start + 1..token.end]
    }

    /// The current token if it is a word, or else nothing.
    #[inline]
    pub(super) fn word(&self) -> &'a str {
        if self.token.kind == TokenKind::Word { self.text_of(self.token) } else { "" }
    }

    /// The same as bytes, which are quicker to get.
    #[inline]
    pub(super) fn word_bytes(&self) -> &'a [u8] {
        let Token { kind: TokenKind::Word, start, end } = self.token else { return &[] };
        &self.text.as_bytes()[start..end]
    }

    pub(super) fn shared(&mut self, word: &'a str) -> Arc<str> {
        self.words.entry(word).or_insert_with(|| word.into()).clone()
    }

    #[inline]
    pub(super) fn at(&self, punctuation: u8) -> bool {
        self.token.kind == TokenKind::Punctuation(punctuation)
    }

    #[inline]
    pub(super) fn eat(&mut self, punctuation: u8) -> bool {
        self.at(punctuation) && (self.advance(), true).1
    }

    #[inline]
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        self.word_bytes() == word.as_bytes() && (self.advance(), true).1
    }

    /// Takes the current word if `lookup` knows it.
    pub(super) fn eat_keyword<T>(&mut self, lookup: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let found = lookup(self.word())?;
        self.advance();
        Some(found)
    }

    /// Takes a comma, unless it starts an instruction's metadata.
    pub(super) fn eat_operand_comma(&mut self) -> bool {
        if !self.at(b',') {
            return false;
        }
        let next = self.peek();
        if next.kind != TokenKind::MetadataName {
            (self.previous_end, self.token) = (self.token.end, next);
        }
        next.kind != TokenKind::MetadataName
    }

    #[inline]
    pub(super) fn expect(&mut self, punctuation: u8) -> Result<()> {
        match self.eat(punctuation) {
            true => Ok(()),
            false => self.expected_punctuation(punctuation),
        }
    }

    #[cold]
    fn expected_punctuation(&self, punctuation: u8) -> Result<()> {
        self.expected(&format!("`{}`", char::from(punctuation)))
    }

    pub(super) fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { self.expected(&format!("`{word}`")) }
    }

    pub(super) fn take(&mut self, kind: TokenKind, what: &str) -> Result<Token> {
        if self.token.kind == kind { Ok(self.advance()) } else { self.expected(what) }
    }

    pub(super) fn string(&mut self) -> Result<Cow<'a, [u8]>> {
        let token = self.take(TokenKind::String, "a string")?;
        Ok(escape::unquote(self.text_of(token)))
    }

    pub(super) fn unsigned<T: FromStr>(&mut self, what: &str) -> Result<T> {
        let Ok(number) = self.text_of(self.token).parse() else { return self.expected(what) };
        self.take(TokenKind::Number, what)?;
        Ok(number)
    }

    /// The number of `!7` or `#7`.
    pub(super) fn number_of(&self, token: Token) -> Result<u32> {
        self.after_sigil(token).parse().or_else(|_| self.complain(token, "has no valid number"))
    }

    /// Reads items with commas between them, and the bracket that closes them.
    pub(super) fn list(
        &mut self,
        close: u8,
        mut item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if self.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.eat(b',') {
                return self.expect(close);
            }
        }
    }

    /// Skips from the bracket `open` to the one that closes it.
    pub(super) fn skip_brackets(&mut self, open: u8) -> Result<()> {
        if !self.at(open) {
            return self.expect(open);
        }
        let Some(end) = bracket_end(self.text.as_bytes(), self.token.start) else {
            return self.complain(self.token, "is still open at the end of the file");
        };
        self.seek(end);
        Ok(())
    }

    #[cold]
    pub(super) fn fail_at<T>(&self, offset: usize, message: impl Into<String>) -> Result<T> {
        Err(Box::new(ParseError::new(self.text, offset, message.into())))
    }

    #[cold]
    pub(super) fn fail<T>(&self, message: impl Into<String>) -> Result<T> {
        self.fail_at(self.token.start, message)
    }

    /// Fails with a sentence whose subject is a token.
    #[cold]
    pub(super) fn complain<T>(&self, token: Token, predicate: &str) -> Result<T> {
        self.fail_at(token.start, format!("{} {predicate}", self.describe(token)))
    }

    #[cold]
    pub(super) fn expected<T>(&self, what: &str) -> Result<T> {
        self.fail(format!("expected {what}, found {}", self.describe(self.token)))
    }

    fn describe(&self, token: Token) -> String {
        const LONGEST: usize = 60;
        let text = self.text_of(token);
        let shown = &text[..text.floor_char_boundary(LONGEST)];
        match token.kind {
            TokenKind::End => "the end of the file".into(),
            TokenKind::Invalid if text.contains('"') => "a string that never ends".into(),
            TokenKind::Invalid => format!("`{}`", shown.escape_debug()),
            _ if shown.len() < text.len() => format!("`{shown}...`"),
            _ => format!("`{text}`"),
        }
    }
}
