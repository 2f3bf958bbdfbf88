//! How models mark the reasoning that comes before their answer.

/// The opening and closing marker of each kind of block.
pub const MARKERS: [(&str, &str); 8] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("<scratchpad>", "</scratchpad>"),
    ("[THINK]", "[/THINK]"),
    ("<|channel|>analysis", "<|channel|>final"),
    // Ollama prints these two lines round it.
    ("Thinking...\n", "...done thinking."),
];
