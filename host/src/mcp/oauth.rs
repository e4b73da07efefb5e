//! Access tokens of an OAuth provider: JWTs, checked against the keys that it publishes.

use std::collections::VecDeque;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::http::Uri;
use jsonwebtoken::jwk::{AlgorithmParameters, Jwk};
use jsonwebtoken::{DecodingKey, Validation};
use parking_lot::Mutex;
use serde_json::{Value, json};
use ureq::tls::{RootCerts, TlsConfig};

use crate::model::{Error, ErrorKind, Result};

pub const METADATA_PATH: &str = "/.well-known/oauth-protected-resource";
/// A key that the provider has withdrawn stops working after this long.
const KEYS_FRESH_FOR: Duration = Duration::from_secs(300);
/// Or after this long, while the provider is away.
const KEYS_USABLE_FOR: Duration = Duration::from_secs(3600);
/// Anybody can send a token with an unknown key, and must not make us flood the provider.
const FETCHES_A_MINUTE: usize = 10;
const PATIENCE: Duration = Duration::from_secs(5);
const CLOCK_SKEW_SECONDS: u64 = 5;

/// What the operator has said about the provider.
pub struct Provider {
    pub issuer: String,
    pub audience: String,
    /// This server's URL, as clients reach it.
    pub resource: Uri,
    pub name_claim: String,
    pub grants_claim: String,
    pub admin_value: Option<String>,
    pub scope: Option<String>,
}

/// Who a valid token stands for.
pub struct Subject {
    pub name: String,
    /// The names whose grants they have.
    pub grantees: Vec<String>,
    pub is_admin: bool,
    pub has_scope: bool,
    /// The provider left the claim out, as Entra ID does for a user in more than 200 groups.
    pub has_too_many: bool,
}

pub struct OAuth {
    pub provider: Provider,
    agent: ureq::Agent,
    keys: Mutex<Option<(Instant, Arc<Vec<Jwk>>)>>,
    /// When the latest fetches began. Held during one.
    fetches: Mutex<VecDeque<Instant>>,
}

/// Whoever could change a reply of the provider's could make their own tokens.
fn is_safe(url: &str) -> bool {
    let Ok(url) = url.parse::<Uri>() else { return false };
    let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
    let is_local = host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback());
    url.scheme_str() == Some("https") || url.scheme_str() == Some("http") && is_local
}

/// With no slash at the end of either.
fn origin_and_path(url: &Uri) -> (String, &str) {
    let authority = url.authority().map(|authority| authority.as_str()).unwrap_or_default();
    (format!("{}://{authority}", url.scheme_str().unwrap_or_default()), url.path().trim_end_matches('/'))
}

fn invalid(why: impl std::fmt::Display) -> Error {
    ErrorKind::Permission.because(format!("The access token is not valid: {why}."))
}

impl OAuth {
    pub fn with(provider: Provider) -> Result<Self> {
        if !is_safe(&provider.issuer) {
            return Err(Error::invalid("--issuer must be an https URL, or an http one on loopback."));
        }
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(crate::store::cryptography());
        let agent =
            ureq::Agent::config_builder().tls_config(tls.build()).timeout_global(Some(PATIENCE)).max_redirects(0);
        Ok(Self { provider, agent: agent.build().into(), keys: Mutex::default(), fetches: Mutex::default() })
    }

    /// As RFC 9728 has it.
    pub fn metadata(&self) -> Value {
        let Provider { issuer, resource, scope, .. } = &self.provider;
        let mut metadata = json!({
            "resource": resource.to_string().trim_end_matches('/'),
            "authorization_servers": [issuer],
            "bearer_methods_supported": ["header"],
            "resource_name": "Hornbox",
        });
        scope.iter().for_each(|scope| metadata["scopes_supported"] = json!([scope]));
        metadata
    }

    /// What a `WWW-Authenticate` header says of the provider.
    pub fn challenge(&self) -> Vec<String> {
        let (origin, path) = origin_and_path(&self.provider.resource);
        let scope = self.provider.scope.iter().map(|scope| format!("scope=\"{scope}\""));
        scope.chain([format!("resource_metadata=\"{origin}{METADATA_PATH}{path}\"")]).collect()
    }

    /// The error is `permission` for a bad token, and `storage` when the provider's keys cannot be had.
    pub fn subject_of(&self, token: &str) -> Result<Subject> {
        let (claims, provider) = (self.checked_claims(token)?, &self.provider);
        let name = values_of(&claims, &provider.name_claim).pop().filter(|name| !name.contains(char::is_control));
        let grantees = values_of(&claims, &provider.grants_claim);
        let [scopes, short] = ["scope", "scp"].map(|name| values_of(&claims, name));
        // Entra ID is asked for api://app/rules, and writes only rules.
        let has_scope = |scope: &str| {
            let end = scope.rsplit_once('/').map(|(_, end)| end);
            scopes.iter().chain(&short).any(|it| it == scope) || short.iter().any(|it| Some(&**it) == end)
        };
        Ok(Subject {
            name: name.ok_or_else(|| invalid(format!("it has no claim {}", provider.name_claim)))?,
            is_admin: provider.admin_value.as_ref().is_some_and(|value| grantees.contains(value)),
            has_scope: provider.scope.as_deref().is_none_or(has_scope),
            has_too_many: grantees.is_empty()
                && (claims["_claim_names"].get(&provider.grants_claim).is_some() || claims["hasgroups"] == true),
            grantees,
        })
    }

    fn checked_claims(&self, token: &str) -> Result<Value> {
        let header = jsonwebtoken::decode_header(token).map_err(|_| invalid("it is not a signed JWT"))?;
        // The library refuses an algorithm that is not of the key's family.
        let mut rules = Validation::new(header.alg);
        rules.set_issuer(&[&self.provider.issuer]);
        rules.set_required_spec_claims(&["exp", "iss"]);
        (rules.validate_nbf, rules.validate_aud, rules.leeway) = (true, false, CLOCK_SKEW_SECONDS);
        let is_named = |key: &Jwk| header.kid.is_none() || key.common.key_id == header.kid;
        let mut outcome = Err(invalid("the provider has no key of that id"));
        for key in self.keys(&is_named)?.iter().filter(|key| is_named(key)) {
            let decoded = DecodingKey::from_jwk(key).and_then(|key| jsonwebtoken::decode(token, &key, &rules));
            outcome = outcome.or_else(|_| decoded.map(|token| token.claims).map_err(invalid));
        }
        outcome.and_then(|claims| self.must_be_for_us(&claims).map(|()| claims))
    }

    /// Cognito's access tokens have no `aud`, and name the app that they were issued to.
    fn must_be_for_us(&self, claims: &Value) -> Result<()> {
        let name = if claims.get("aud").is_none() && claims["token_use"] == "access" { "client_id" } else { "aud" };
        let wanted = self.provider.audience.trim_end_matches('/');
        match values_of(claims, name).iter().any(|audience| audience.trim_end_matches('/') == wanted) {
            true => Ok(()),
            false => Err(invalid(format!("its {name} is not this server's --audience"))),
        }
    }

    fn known_keys(&self, for_at_most: Duration) -> Option<Arc<Vec<Jwk>>> {
        self.keys.lock().as_ref().filter(|(fetched, _)| fetched.elapsed() < for_at_most).map(|(_, keys)| keys.clone())
    }

    /// A key that is not known may be new, so the provider is asked again.
    fn keys(&self, is_wanted: &dyn Fn(&Jwk) -> bool) -> Result<Arc<Vec<Jwk>>> {
        let fitting = |age| self.known_keys(age).filter(|keys| keys.iter().any(is_wanted));
        if let Some(keys) =
            fitting(KEYS_FRESH_FOR).or_else(|| fitting(KEYS_USABLE_FOR).filter(|_| self.fetches.is_locked()))
        {
            return Ok(keys);
        }
        let mut fetches = self.fetches.lock();
        fetches.retain(|began| began.elapsed() < Duration::from_secs(60));
        if fitting(KEYS_FRESH_FOR).is_none() && fetches.len() < FETCHES_A_MINUTE {
            fetches.push_back(Instant::now());
            match self.fetch_keys() {
                Ok(keys) => *self.keys.lock() = Some((Instant::now(), Arc::new(keys))),
                Err(why) => tracing::warn!("Cannot get the keys of {}: {why}", self.provider.issuer),
            }
        }
        let away =
            "The keys of the OAuth provider cannot be had, so no token can be checked. The server's log says why.";
        self.known_keys(KEYS_USABLE_FOR).ok_or_else(|| ErrorKind::Storage.because(away))
    }

    fn fetch(&self, url: &str) -> Result<Value, String> {
        let body = self.agent.get(url).call().and_then(|mut reply| reply.body_mut().read_to_vec());
        serde_json::from_slice(&body.map_err(|error| format!("{url}: {error}"))?)
            .map_err(|error| format!("{url}: {error}"))
    }

    /// Through RFC 8414 or OpenID Connect Discovery, in the order that MCP gives them.
    fn fetch_keys(&self) -> Result<Vec<Jwk>, String> {
        let issuer = self.provider.issuer.parse().expect("it was checked");
        let (origin, path) = origin_and_path(&issuer);
        let metadata = (self.fetch(&format!("{origin}/.well-known/oauth-authorization-server{path}")))
            .or_else(|_| self.fetch(&format!("{origin}/.well-known/openid-configuration{path}")))
            .or_else(|_| self.fetch(&format!("{origin}{path}/.well-known/openid-configuration")))?;
        if metadata["issuer"] != self.provider.issuer {
            return Err(format!("it calls itself {}, and --issuer must be exactly that", metadata["issuer"]));
        }
        let url = metadata["jwks_uri"].as_str().filter(|url| is_safe(url));
        let set = self.fetch(url.ok_or("its metadata has no https jwks_uri")?)?;
        let keys =
            set["keys"].as_array().into_iter().flatten().filter_map(|key| serde_json::from_value(key.clone()).ok());
        // A shared secret that is published is none.
        Ok(keys.filter(|key: &Jwk| !matches!(key.algorithm, AlgorithmParameters::OctetKey(_))).collect())
    }
}

/// A name with dots, such as `realm_access.roles`, may be a path. Scopes have spaces between them.
fn values_of(claims: &Value, name: &str) -> Vec<String> {
    let values = match claims.get(name).or_else(|| claims.pointer(&format!("/{}", name.replace('.', "/")))) {
        Some(Value::String(text)) if matches!(name, "scope" | "scp") => text.split(' ').collect(),
        Some(Value::String(text)) => vec![text.as_str()],
        Some(Value::Array(items)) => items.iter().filter_map(Value::as_str).collect(),
        _ => Vec::new(),
    };
    values.into_iter().filter(|value| !value.is_empty()).map(str::to_owned).collect()
}
