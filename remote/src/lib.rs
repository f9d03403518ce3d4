//! The user's own browser: pairing, the relay for the Chrome extension, and the link to a remote agent.

pub mod link;
pub mod pairing;
pub mod relay;
mod socket;

/// `bytes` random bytes, in hexadecimal.
fn random_hex(bytes: usize) -> String {
    random(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

fn random(bytes: usize) -> Vec<u8> {
    let mut buffer = vec![0; bytes];
    getrandom::fill(&mut buffer).expect("the system has a source of randomness");
    buffer
}

/// Never finishes if there is nothing to wait for.
async fn if_any<T>(waiting: Option<impl Future<Output = T>>) -> T {
    match waiting {
        Some(waiting) => waiting.await,
        None => std::future::pending().await,
    }
}
