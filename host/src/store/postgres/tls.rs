//! Encrypting the connection, as libpq's `sslmode` has it.

use std::net::IpAddr;
use std::path::Path;
use std::sync::Arc;

use rustls::crypto::{self, CryptoProvider};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::{ClientConfig, version};
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::certificates::{Trust, Verifier};
use super::options::{Options, must_be_private};

#[expect(deprecated, reason = "ring has no post-quantum key exchange, but builds quickly and for every target")]
pub fn cryptography() -> Arc<CryptoProvider> {
    Arc::new(crypto::ring::default_provider())
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Disable,
    Prefer,
    Require,
    VerifyIssuer,
    VerifyFull,
}

impl Mode {
    pub fn named(word: &str) -> Option<Self> {
        Some(match word {
            "disable" => Self::Disable,
            "allow" | "prefer" => Self::Prefer,
            "require" => Self::Require,
            "verify-ca" => Self::VerifyIssuer,
            "verify-full" => Self::VerifyFull,
            _ => return None,
        })
    }

    /// Stricter than libpq's, which lets anybody on the way read along.
    pub fn usual(options: &Options, address: IpAddr) -> Self {
        let is_local = address.to_canonical().is_loopback();
        if is_local && options.get("sslrootcert").is_none() { Self::Prefer } else { Self::VerifyFull }
    }

    pub fn for_driver(self) -> SslMode {
        match self {
            Self::Disable => SslMode::Disable,
            Self::Prefer => SslMode::Prefer,
            _ => SslMode::Require,
        }
    }

    /// The files are read for each connection, so a renewed certificate needs no restart.
    pub fn connector(self, options: &Options) -> Result<MakeRustlsConnect, String> {
        let provider = cryptography();
        let verifier = Verifier::new(self.trust(options)?, provider.clone());
        let is_newest = options.get("ssl_min_protocol_version").is_some_and(|it| it.eq_ignore_ascii_case("TLSv1.3"));
        let versions = &[&version::TLS13, &version::TLS12][..if is_newest { 1 } else { 2 }];
        let builder = ClientConfig::builder_with_provider(provider.clone()).with_protocol_versions(versions);
        let builder = builder.expect("ring has both").dangerous().with_custom_certificate_verifier(Arc::new(verifier));
        let mut config = match options.file("sslcert", "postgresql.crt").filter(|_| self != Self::Disable) {
            Some(file) => builder.with_client_cert_resolver(Arc::new(own_certificate(&file, options, &provider)?)),
            None => builder.with_no_client_auth(),
        };
        config.alpn_protocols = vec![b"postgresql".to_vec()];
        Ok(MakeRustlsConnect::new(config))
    }

    fn trust(self, options: &Options) -> Result<Option<Trust>, String> {
        let is_system = options.get("sslrootcert") == Some("system");
        let file = options.file("sslrootcert", "root.crt").filter(|_| !is_system);
        let is_checked = match self {
            Self::Disable => false,
            Self::Prefer => options.get("sslrootcert").is_some(),
            Self::Require => file.is_some() || is_system,
            Self::VerifyIssuer | Self::VerifyFull => true,
        };
        let trust = || {
            Ok(Trust {
                roots: file.as_deref().map_or_else(|| Ok(rustls_native_certs::load_native_certs().certs), all_in)?,
                revoked: options.file("sslcrl", "root.crl").as_deref().map_or(Ok(Vec::new()), all_in)?,
                is_named: file.is_some(),
                // The system's authorities issue certificates to anybody, under that person's own name.
                checks_name: self == Self::VerifyFull || file.is_none(),
            })
        };
        is_checked.then(trust).transpose()
    }
}

fn all_in<T: PemObject>(file: &Path) -> Result<Vec<T>, String> {
    match T::pem_file_iter(file).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
        Ok(found) if !found.is_empty() => Ok(found),
        Ok(_) => Err(format!("{} has nothing of its kind in PEM format, or has it encrypted", file.display())),
        Err(error) => Err(format!("{} cannot be read: {error}", file.display())),
    }
}

/// The usual way to set one would refuse a certificate of version 1, which the server takes.
fn own_certificate(file: &Path, options: &Options, provider: &CryptoProvider) -> Result<SingleCertAndKey, String> {
    let key_file = options.file("sslkey", "postgresql.key");
    let key_file = key_file.ok_or_else(|| format!("{} needs its key. Name that with sslkey=FILE", file.display()))?;
    must_be_private(&key_file)?;
    let key = provider.key_provider.load_private_key(all_in::<PrivateKeyDer>(&key_file)?.remove(0));
    let key = key.map_err(|error| format!("{} cannot be used: {error}", key_file.display()))?;
    Ok(CertifiedKey::new(all_in::<CertificateDer>(file)?, key).into())
}
