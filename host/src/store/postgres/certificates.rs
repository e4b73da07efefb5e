//! Whether a server's certificate is trusted.
//!
//! rustls follows the rules of the web. PostgreSQL's manual has people make certificates that those refuse: self-signed,
//! of version 1, or with the host only as their common name. They count where the user has named the file to trust.

use std::sync::Arc;

use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, verify_tls13_signature_with_raw_key};
use rustls::pki_types::{
    CertificateDer, CertificateRevocationListDer, ServerName, SignatureVerificationAlgorithm, UnixTime,
};
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use x509_cert::der::oid::db::rfc4519::COMMON_NAME;
use x509_cert::der::{Decode, Encode, EncodeValue};
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{BasicConstraints, SubjectAltName};
use x509_cert::spki::AlgorithmIdentifierOwned;
use x509_cert::{Certificate, TbsCertificate, Version};

#[derive(Debug)]
pub struct Trust {
    pub roots: Vec<CertificateDer<'static>>,
    pub revoked: Vec<CertificateRevocationListDer<'static>>,
    /// The roots are from a file of the user's, and not the system's.
    pub is_named: bool,
    pub checks_name: bool,
}

#[derive(Debug)]
pub struct Verifier {
    /// With `None`, the connection is encrypted, and nobody asks who the server is.
    trust: Option<Trust>,
    provider: Arc<CryptoProvider>,
}

fn parsed(certificate: &CertificateDer) -> Result<Certificate, Error> {
    Certificate::from_der(certificate).map_err(|_| CertificateError::BadEncoding.into())
}

fn refusal(why: &str) -> Error {
    Error::General(format!("the server's certificate {why}"))
}

fn is_authority(certificate: &TbsCertificate) -> bool {
    certificate.get::<BasicConstraints>().is_ok_and(|found| found.is_some_and(|(_, constraints)| constraints.ca))
}

fn is_current(certificate: &TbsCertificate, now: UnixTime) -> bool {
    let [from, until] = [certificate.validity.not_before, certificate.validity.not_after];
    (from.to_unix_duration().as_secs()..=until.to_unix_duration().as_secs()).contains(&now.as_secs())
}

fn is_algorithm(identifier: &AlgorithmIdentifierOwned, known: &[u8]) -> bool {
    let mut bytes = Vec::new();
    identifier.encode_value(&mut bytes).is_ok() && bytes == known
}

fn has_signed(
    signer: &TbsCertificate,
    algorithm: &dyn SignatureVerificationAlgorithm,
    [message, signature]: [&[u8]; 2],
) -> bool {
    let key = &signer.subject_public_key_info;
    is_algorithm(&key.algorithm, &algorithm.public_key_alg_id())
        && algorithm.verify_signature(key.subject_public_key.raw_bytes(), message, signature).is_ok()
}

/// As in libpq, the common name counts where there is no alternative name of the host's kind.
fn has_common_name(certificate: &TbsCertificate, host: &ServerName) -> bool {
    let is_of_kind = |name: &GeneralName| {
        matches!((name, host), (GeneralName::DnsName(_), ServerName::DnsName(_)))
            || matches!((name, host), (GeneralName::IpAddress(_), ServerName::IpAddress(_)))
    };
    let others = certificate.get::<SubjectAltName>();
    let mut parts = certificate.subject.0.iter().flat_map(|part| part.0.iter());
    let name = parts.find(|part| part.oid == COMMON_NAME).map(|part| part.value.value().to_ascii_lowercase());
    let host = host.to_str().to_ascii_lowercase();
    let wildcard = host.split_once('.').map(|(_, domain)| format!("*.{domain}"));
    others.is_ok_and(|others| others.is_none_or(|(_, names)| !names.0.iter().any(is_of_kind)))
        && name.is_some_and(|name| [Some(host), wildcard].iter().flatten().any(|it| it.as_bytes() == name))
}

impl Verifier {
    pub fn new(trust: Option<Trust>, provider: Arc<CryptoProvider>) -> Self {
        Self { trust, provider }
    }

    /// For a certificate of version 1, or one that calls itself an authority. It must be in the file, or be signed by one that is.
    fn check_directly(&self, trust: &Trust, own: &Certificate, now: UnixTime) -> Result<(), Error> {
        let signed = own.tbs_certificate.to_der().map_err(|_| CertificateError::BadEncoding)?;
        let algorithms = self.provider.signature_verification_algorithms.all.iter();
        let algorithms =
            Vec::from_iter(algorithms.filter(|it| is_algorithm(&own.signature_algorithm, &it.signature_alg_id())));
        let has_issued = |root: &TbsCertificate| {
            root.subject == own.tbs_certificate.issuer
                && (root.version == Version::V1 || is_authority(root))
                && is_current(root, now)
                && algorithms.iter().any(|it| has_signed(root, **it, [&signed, own.signature.raw_bytes()]))
        };
        let mut roots = trust.roots.iter().filter_map(|root| parsed(root).ok());
        match () {
            () if !is_current(&own.tbs_certificate, now) => Err(refusal("has expired, or is not valid yet")),
            () if !trust.revoked.is_empty() => {
                Err(refusal("is self-signed or of version 1, so it cannot be checked against sslcrl"))
            }
            () if roots.any(|root| root == *own || has_issued(&root.tbs_certificate)) => Ok(()),
            () => Err(refusal("is self-signed or of version 1, and sslrootcert has neither it nor its direct issuer")),
        }
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        given: &CertificateDer,
        between: &[CertificateDer],
        host: &ServerName,
        status: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let Some(trust) = &self.trust else { return Ok(ServerCertVerified::assertion()) };
        let own = parsed(given)?;
        let is_homemade = own.tbs_certificate.version == Version::V1
            || is_authority(&own.tbs_certificate)
            || own.tbs_certificate.issuer == own.tbs_certificate.subject;
        let named = if is_homemade {
            Some(())
                .filter(|()| trust.is_named)
                .ok_or_else(|| refusal("is from no authority that the system trusts"))?;
            self.check_directly(trust, &own, now)?;
            given.try_into().and_then(|certificate| rustls::client::verify_server_name(&certificate, host))
        } else {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(trust.roots.iter().cloned());
            let web = WebPkiServerVerifier::builder_with_provider(roots.into(), self.provider.clone());
            let web = web.with_crls(trust.revoked.clone()).build();
            let web = web.map_err(|error| refusal(&format!("cannot be checked: {error}")))?;
            // The name is checked last, so all else is right.
            match web.verify_server_cert(given, between, host, status, now) {
                Err(
                    error @ Error::InvalidCertificate(
                        CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. },
                    ),
                ) => Err(error),
                other => Ok(other.map(drop)?),
            }
        };
        match named.is_ok() || !trust.checks_name || trust.is_named && has_common_name(&own.tbs_certificate, host) {
            true => Ok(ServerCertVerified::assertion()),
            false => {
                Err(refusal(&format!("is not for the name {}, which only sslmode=verify-ca allows", host.to_str())))
            }
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let (own, schemes) = (parsed(certificate)?, self.provider.signature_verification_algorithms.mapping.iter());
        let mut algorithms = schemes.filter(|(scheme, _)| *scheme == signed.scheme).flat_map(|(_, all)| all.iter());
        let is_right = algorithms.any(|it| has_signed(&own.tbs_certificate, *it, [message, signed.signature()]));
        is_right.then(HandshakeSignatureValid::assertion).ok_or(CertificateError::BadSignature.into())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let key = parsed(certificate)?.tbs_certificate.subject_public_key_info.to_der();
        let key = key.map_err(|_| CertificateError::BadEncoding)?.into();
        verify_tls13_signature_with_raw_key(message, &key, signed, &self.provider.signature_verification_algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}
