//! Certificates, for a link that leaves the machine.

use std::{
    fmt::Display,
    path::{Path, PathBuf},
    sync::Arc,
};

use eref_browser::{Code, Error, Result};
use tokio_rustls::{
    TlsAcceptor,
    rustls::{
        ClientConfig, ConfigBuilder, ConfigSide, RootCertStore, ServerConfig, WantsVerifier, WantsVersions,
        crypto::{CryptoProvider, ring},
        pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    },
};

/// The server's certificate chain and private key, as PEM files.
pub struct Identity {
    pub certificate: PathBuf,
    pub key: PathBuf,
}

impl Identity {
    pub(super) fn acceptor(&self) -> Result<TlsAcceptor> {
        let chain = certificates(&self.certificate)?;
        let key = PrivateKeyDer::from_pem_file(&self.key).map_err(|cause| unusable(&self.key, cause))?;
        let config = current(ServerConfig::builder_with_provider(provider()))
            .with_no_client_auth()
            .with_single_cert(chain, key);
        Ok(Arc::new(config.map_err(|cause| unusable(&self.key, cause))?).into())
    }
}

/// Trusts the certificates in `authority`, or without it those of the system.
pub fn trust(authority: Option<&Path>) -> Result<Arc<ClientConfig>> {
    let mut roots = RootCertStore::empty();
    match authority {
        Some(file) => {
            for certificate in certificates(file)? {
                roots.add(certificate).map_err(|cause| unusable(file, cause))?;
            }
        }
        None => _ = roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs),
    }
    let config = current(ClientConfig::builder_with_provider(provider()));
    Ok(Arc::new(config.with_root_certificates(roots).with_no_client_auth()))
}

#[expect(
    deprecated,
    reason = "the driver's library links ring already; it lacks only post-quantum key exchange"
)]
fn provider() -> Arc<CryptoProvider> {
    Arc::new(ring::default_provider())
}

fn current<S: ConfigSide>(builder: ConfigBuilder<S, WantsVersions>) -> ConfigBuilder<S, WantsVerifier> {
    builder.with_safe_default_protocol_versions().expect("ring supports the default versions of TLS")
}

fn certificates(file: &Path) -> Result<Vec<CertificateDer<'static>>> {
    match CertificateDer::pem_file_iter(file).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
        Ok(found) if found.is_empty() => Err(unusable(file, "it holds no certificate")),
        found => found.map_err(|cause| unusable(file, cause)),
    }
}

fn unusable(file: &Path, cause: impl Display) -> Error {
    let message = format!("cannot use {}: {cause}", file.display());
    Error::new(Code::FileFailed, message, "Give PEM files, and the key that belongs to the certificate")
}
