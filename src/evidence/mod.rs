//! What is really known: how commands ended, which facts hold, and what has changed since.
