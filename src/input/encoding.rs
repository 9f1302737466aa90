/// Turns a file's bytes into text: UTF-8 or, after a byte order mark, UTF-16. Stray bytes of
/// another encoding become U+FFFD, since no key or number that matters is outside ASCII.
pub fn decode(bytes: Vec<u8>) -> String {
    without_colours(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

/// Takes out a terminal's colour codes, which neither YAML nor JSON can hold.
pub fn without_colours(text: String) -> String {
    if text.contains("\x1b[") { anstream::adapter::strip_str(&text).to_string() } else { text }
}
