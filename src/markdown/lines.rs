//! From byte offsets to line numbers.

#[derive(Debug, Clone)]
pub(super) struct Lines {
    starts: Vec<usize>,
}

impl Lines {
    pub fn of(text: &str) -> Self {
        let after_breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|offset| offset + 1);
        Self { starts: [0].into_iter().chain(after_breaks).filter(|&start| start < text.len()).collect() }
    }

    pub fn count(&self) -> usize {
        self.starts.len()
    }

    /// The number, from 1, of the line that holds `offset`.
    pub fn number(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset).max(1)
    }

    /// Where the line that holds `offset` starts.
    pub fn start(&self, offset: usize) -> usize {
        self.starts.get(self.number(offset) - 1).copied().unwrap_or(0)
    }
}
