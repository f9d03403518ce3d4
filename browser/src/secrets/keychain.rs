//! The system's keychain: Keychain on macOS, the Credential Manager on Windows, the Secret Service on Linux.

use keyring::Entry;

const SERVICE: &str = "eref";

/// The account that it is kept under. Several homes may each have a secret of one name.
pub(super) fn store(name: &str, value: &str) -> Option<String> {
    let account = format!("{name} {:016x}", getrandom::u64().ok()?);
    Entry::new(SERVICE, &account).and_then(|entry| entry.set_password(value)).ok()?;
    // With no keychain, the crate keeps a value only as long as its entry.
    read(&account).is_ok_and(|kept| kept == value).then_some(account)
}

pub(super) fn read(account: &str) -> keyring::Result<String> {
    Entry::new(SERVICE, account)?.get_password()
}

pub(super) fn remove(account: &str) {
    let _ = Entry::new(SERVICE, account).and_then(|entry| entry.delete_credential());
}
