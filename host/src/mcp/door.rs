//! Who an HTTP request is from. The store is asked each time, so a revocation counts from the next one.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::oauth::OAuth;
use super::records::Records;
use crate::model::{Error, ErrorKind};
use crate::project::{Identity, OPERATOR, TOKEN_PREFIX};
use crate::store::Digest;
use crate::workspace::Workspace;

const SESSION: &str = "mcp-session-id";

pub struct Door {
    pub workspace: Workspace,
    pub operators_token: Option<String>,
    pub oauth: Option<OAuth>,
    /// Anybody may call, until the store has a token.
    pub is_open: bool,
    pub records: Arc<Records>,
    /// Random, for marking a session as a caller's.
    pub secret: u64,
}

/// The error says why that could not be found out. It goes to the client as each call's own.
#[derive(Clone)]
pub struct Visitor(pub Result<Identity, Error>);

enum Refusal {
    NoToken,
    BadToken(String),
    /// The token is good, and gives this name nothing here, for this reason.
    NoRights(String, &'static str),
    Unchecked(Error),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        if error.kind == ErrorKind::Permission { Self::BadToken(error.message) } else { Self::Unchecked(error) }
    }
}

impl Door {
    fn identify(&self, given: Option<&str>) -> Result<Identity, Refusal> {
        let project = self.workspace.project();
        let unknown = || Refusal::BadToken("This token is unknown here, or has been revoked.".to_owned());
        match (given, &self.oauth) {
            (Some(given), _) if self.is_operators(given) => Ok(Identity::operator(Some(OPERATOR))),
            (Some(given), _) if given.starts_with(TOKEN_PREFIX) => project.holder_of(given)?.ok_or_else(unknown),
            (Some(given), Some(oauth)) => self.identify_by(oauth, given),
            _ if self.is_open && !project.home.read(|reader| reader.has_tokens())? => Ok(project.identity.clone()),
            (Some(_), None) => Err(unknown()),
            (None, _) => Err(Refusal::NoToken),
        }
    }

    /// Digests, so that the time of the comparison says nothing of the secret.
    fn is_operators(&self, given: &str) -> bool {
        self.operators_token.as_ref().is_some_and(|token| Digest::of(token.as_bytes()) == Digest::of(given.as_bytes()))
    }

    fn identify_by(&self, oauth: &OAuth, token: &str) -> Result<Identity, Refusal> {
        let subject = oauth.subject_of(token)?;
        let grantees = Vec::from_iter(subject.grantees.iter().map(String::as_str));
        let grants = self.workspace.project().home.read(|reader| reader.grants(Some(&grantees)))?;
        let identity = Identity::with_grants(subject.name, subject.is_admin, grants);
        let why = match () {
            () if !subject.has_scope => "This token lacks the server's scope.",
            () if identity.has_any_right() => return Ok(identity),
            () if subject.has_too_many => {
                "The provider left this user's groups out of the token, since there are too many. Have it send only \
                 the groups that are assigned to the application, or use app roles with `--claim roles`."
            }
            () => "This token's claim has no grant here. See `hornbox grant`.",
        };
        Err(Refusal::NoRights(identity.name, why))
    }

    fn refuse(&self, refusal: Refusal) -> Response {
        let (status, code, advice) = match &refusal {
            Refusal::NoToken => (StatusCode::UNAUTHORIZED, None, "Send a token as `Authorization: Bearer TOKEN`."),
            Refusal::BadToken(why) => (StatusCode::UNAUTHORIZED, Some("invalid_token"), &**why),
            Refusal::NoRights(_, why) => (StatusCode::FORBIDDEN, Some("insufficient_scope"), *why),
            Refusal::Unchecked(error) => {
                return (StatusCode::SERVICE_UNAVAILABLE, self.unchecked(error).message).into_response();
            }
        };
        self.records.note_refusal(status, if let Refusal::NoRights(name, _) = &refusal { Some(name) } else { None });
        let code = code.map(|code| format!("error=\"{code}\""));
        let parts = Vec::from_iter(code.into_iter().chain(self.oauth.iter().flat_map(OAuth::challenge)));
        let challenge = format!("Bearer {}", parts.join(", ")).trim_end().to_owned();
        (status, [(header::WWW_AUTHENTICATE, challenge)], advice.to_owned()).into_response()
    }

    /// A stranger is not told where the store is.
    fn unchecked(&self, error: &Error) -> Error {
        tracing::warn!("{error}");
        ErrorKind::Storage.because(
            "The server cannot check who is calling, since its store or its OAuth provider does not answer. \
             This call changed nothing. Try again in a moment.",
        )
    }

    fn seal(&self, session: &str, member: &str) -> String {
        let mark = Digest::of(format!("{} {session} {member}", self.secret).as_bytes()).to_hex();
        format!("{session}.{mark:.32}")
    }

    /// Whoever has a session can cancel its calls and resume their replies, so its id names its owner.
    fn unseal(&self, headers: &mut HeaderMap, member: &str) -> Option<()> {
        let Some(sealed) = headers.remove(SESSION) else { return Some(()) };
        let (session, _) = sealed.to_str().ok()?.rsplit_once('.')?;
        headers.insert(SESSION, session.parse().ok()?);
        (sealed == self.seal(session, member)).then_some(())
    }
}

pub async fn admit(State(door): State<Arc<Door>>, mut request: Request, next: Next) -> Response {
    let given = request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let given = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, it)| it.trim().to_owned());
    let asking = door.clone();
    let found = tokio::task::spawn_blocking(move || asking.identify(given.as_deref())).await;
    // With a shared store there are no sessions, so a request of nobody's can reach nothing.
    let can_be_told = door.workspace.project().home.shared().is_some() && request.uri().path().starts_with("/mcp");
    let visitor = match found.expect("checking a token does not panic") {
        Ok(identity) => Ok(identity),
        Err(Refusal::Unchecked(error)) if can_be_told => Err(door.unchecked(&error)),
        Err(refusal) => return door.refuse(refusal),
    };
    let member = visitor.as_ref().ok().and_then(Identity::member).map(str::to_owned);
    request.extensions_mut().insert(Visitor(visitor));
    let Some(member) = member.filter(|_| !can_be_told) else { return next.run(request).await };
    if door.unseal(request.headers_mut(), &member).is_none() {
        return (StatusCode::NOT_FOUND, "There is no such session of yours. Initialize a new one.").into_response();
    }
    let mut response = next.run(request).await;
    if let Some(session) = response.headers_mut().get_mut(SESSION) {
        let sealed = door.seal(session.to_str().unwrap_or_default(), &member);
        *session = HeaderValue::try_from(sealed).expect("it is ASCII");
    }
    response
}
