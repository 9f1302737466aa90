//! What is left out of the user's words wherever they are repeated: in messages, links and exports.

/// An address or a path, up to where credentials, a query or a fragment could begin.
pub fn address(address: &str) -> &str {
    let after_scheme = address.find("://").map_or(0, |at| at + 3);
    let is_port = |colon: usize| address[colon + 1..].split('/').next().is_some_and(|port| port.parse::<u16>().is_ok());
    // A password can hold any character, so it is taken to begin at the first colon that no port follows.
    let credentials = address.rfind('@').filter(|&at| !address[at..].starts_with("@sha256:")).map(|at| {
        let colons = address[..at].match_indices(':').map(|(colon, _)| colon);
        let within = colons.into_iter().find(|&colon| colon >= after_scheme && !is_port(colon)).unwrap_or(at);
        address[..within].rfind('/').map_or(0, |slash| slash + 1)
    });
    &address[..credentials.into_iter().chain(address.find(['?', '#', ';'])).min().unwrap_or(address.len())]
}

/// The same for each address in a text, and without the arguments of a command that the kubelet quotes.
pub fn text(text: &str) -> String {
    const COMMAND: &str = "command \"";
    if let Some((before, command)) = text.split_once(COMMAND) {
        let program = command.split([' ', '"']).next().unwrap_or_default();
        let rest = command.rfind('"').map_or("", |end| &command[end..]);
        let gap = if program.len() + rest.len() < command.len() { " …" } else { "" };
        return addresses(&format!("{before}{COMMAND}{program}{gap}{rest}"));
    }
    addresses(text)
}

fn addresses(text: &str) -> String {
    let word = |word: &str| {
        let bare = word.trim_end_matches([' ', '"']);
        let is_address = bare.contains('/') || (bare.contains(':') && bare.contains('@'));
        match address(bare) {
            kept if is_address && kept.len() + 1 < bare.len() => format!("{kept}…{}", &word[bare.len()..]),
            _ => word.to_owned(),
        }
    };
    text.split_inclusive([' ', '"']).map(word).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn what_is_no_secret_stays() {
        for text in [
            "Get \"http://10.0.0.1:8080/live\": EOF",
            "a/b:1.0@sha256:ab",
            "0/3 nodes: why?",
            "command \"ok\" timed out",
        ] {
            assert_eq!(super::text(text), text);
        }
        assert_eq!(super::text("Get \"http://10.0.0.1:80/a?to=a@b\": EOF"), "Get \"http://10.0.0.1:80/…\": EOF");
        assert_eq!(super::text("command \"mysql -pX\" timed out"), "command \"mysql …\" timed out");
    }
}
