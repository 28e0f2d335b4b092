//! Limits on what clients send.

/// The largest request line and headers. It also limits each connection's read buffer.
pub const MAX_HEADER_BYTES: usize = 32 * 1024;
/// The largest request body, except for an upload.
pub const MAX_BODY_BYTES: usize = 512 * 1024;
/// The largest body of an HTML form. Anyone can send one, and a sign-in holds it while it waits in its queue.
pub const MAX_FORM_BYTES: usize = 32 * 1024;
/// The largest body that doesn't count towards [`MAX_BUFFERED_BODY_BYTES`].
pub const MAX_UNRESERVED_BODY_BYTES: usize = 16 * 1024;
/// The total size of the larger bodies that are being received at once.
pub const MAX_BUFFERED_BODY_BYTES: usize = 64 * 1024 * 1024;
/// The attachments that are being uploaded or downloaded at once. Each buffers one chunk.
pub const MAX_FILE_TRANSFERS: usize = 256;
/// How much of a rejected attachment is read and discarded, so that its sender gets the response.
pub const MAX_DRAINED_BYTES: usize = 64 * 1024 * 1024;
/// The connection limit of the metrics listener.
pub const MAX_METRICS_CONNECTIONS: usize = 64;
/// The largest WebSocket message.
pub const MAX_MESSAGE_BYTES: usize = 8 * 1024;
