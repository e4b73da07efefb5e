//! The flags of `serve --http`.

use std::net::{SocketAddr, TcpListener, ToSocketAddrs};
use std::time::Duration;

use axum::http::Uri;
use clap::{Arg, ArgAction, ArgMatches, value_parser};

use crate::mcp::{Listening, OAuth, Provider};
use crate::model::{Error, ErrorKind, Result};
use crate::project::Home;
use crate::tools::Toolsets;

const TOKEN_VARIABLE: &str = "HORNBOX_TOKEN";

pub fn flags() -> Vec<Arg> {
    let flag = |name: &'static str, value: &'static str, help: &'static str| {
        Arg::new(name).long(name).value_name(value).help(help)
    };
    let of_oauth = |flag: Arg| flag.requires("issuer").help_heading("OAuth");
    vec![
        flag("http", "ADDR", "Serve HTTP at an address such as 127.0.0.1:8080 instead"),
        flag(
            "allow-host",
            "HOST",
            "A Host header to accept on a loopback address, such as a proxy's name; can be repeated",
        )
        .action(ArgAction::Append)
        .requires("http"),
        flag("drain-seconds", "N", "How long running calls get after SIGTERM")
            .value_parser(value_parser!(u64))
            .default_value("25"),
        flag("issuer", "URL", "Accept this provider's access tokens")
            .requires_all(["http", "audience"])
            .help_heading("OAuth"),
        of_oauth(flag("audience", "AUD", "What a token's aud must have: usually this server's public URL")),
        of_oauth(flag("resource", "URL", "This server's public URL, where the audience is not that"))
            .value_parser(web_address),
        of_oauth(flag("claim", "NAME", "The claim whose values are names in grants, such as groups [default: sub]")),
        of_oauth(flag("name-claim", "NAME", "The claim that names the author, such as email [default: sub]")),
        of_oauth(flag("admin", "VALUE", "The value of --claim that makes an admin")),
        of_oauth(flag("scope", "SCOPE", "A scope that every token must have")).value_parser(scope),
    ]
}

fn web_address(text: &str) -> Result<Uri, &'static str> {
    let is_of_web = |url: &Uri| matches!(url.scheme_str(), Some("http" | "https")) && !text.contains('"');
    text.parse().ok().filter(is_of_web).ok_or("it must be a URL such as https://rules.example.com/mcp")
}

/// As RFC 6749 has it.
fn scope(text: &str) -> Result<String, &'static str> {
    let is_allowed = |character: char| character.is_ascii_graphic() && !matches!(character, '"' | '\\');
    text.chars().all(is_allowed).then(|| text.to_owned()).ok_or("a scope is one word of ASCII")
}

/// `None` for standard input and output.
pub fn listening(home: &Home, toolsets: &Toolsets, matches: &ArgMatches) -> Result<Option<Listening>> {
    let Some(text) = matches.get_one::<String>("http") else { return Ok(None) };
    let address = text.to_socket_addrs().ok().and_then(|mut addresses| addresses.next());
    let address = address
        .ok_or_else(|| Error::invalid(format!("--http needs an address such as 127.0.0.1:8080, not {text}.")))?;
    let token = std::env::var(TOKEN_VARIABLE).ok().filter(|token| !token.is_empty());
    // A shared store may be away just now, or get its first token later. Until then every call is refused.
    let is_guarded =
        address.ip().is_loopback() || token.is_some() || matches.contains_id("issuer") || home.shared().is_some();
    if !is_guarded && !home.read(|reader| reader.has_tokens())? {
        return Err(ErrorKind::Permission.because(format!(
            "Other machines can reach {address}. Make a token with `hornbox token create NAME`, set {TOKEN_VARIABLE} \
             to a secret for clients to send, or use 127.0.0.1."
        )));
    }
    if toolsets.has("swipl-mcp") {
        return Err(Error::invalid(
            "The swipl-mcp toolset has one open query, which HTTP clients would share. Use it over standard input and \
             output, or leave it out of --tools.",
        ));
    }
    let cannot_listen = |error| ErrorKind::Exception.because(format!("Cannot listen at {address}: {error}."));
    let listener = TcpListener::bind(address).map_err(cannot_listen)?;
    Ok(Some(Listening {
        oauth: provider(listener.local_addr().map_err(cannot_listen)?, matches).map(OAuth::with).transpose()?,
        hosts: matches.get_many("allow-host").unwrap_or_default().cloned().collect(),
        drain: Duration::from_secs(*matches.get_one("drain-seconds").expect("it has a default")),
        listener,
        token,
    }))
}

fn provider(address: SocketAddr, matches: &ArgMatches) -> Option<Provider> {
    let word = |name| matches.get_one::<String>(name).cloned();
    let (issuer, audience) = word("issuer").zip(word("audience"))?;
    let named = web_address(&audience).ok();
    let own = || web_address(&format!("http://{address}/mcp")).expect("an address makes a URL");
    Some(Provider {
        resource: matches.get_one("resource").cloned().or(named).unwrap_or_else(own),
        name_claim: word("name-claim").unwrap_or("sub".to_owned()),
        grants_claim: word("claim").unwrap_or("sub".to_owned()),
        admin_value: word("admin"),
        scope: word("scope"),
        issuer,
        audience,
    })
}
