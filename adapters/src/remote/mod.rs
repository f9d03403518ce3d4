//! Browsers that are reached over a socket: the extension, and the desktop of a remote user.
