//! Recognition of a file's format from its first bytes.

use domain::api::AttachmentFormat;

const UTF8_BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";
/// The length of `%PDF-`.
const PDF_SIGNATURE_LENGTH: usize = 5;

/// Returns the format of the file that starts with `head`, or `None` if it is not one that can be attached.
pub(super) fn detect_format(head: &[u8]) -> Option<AttachmentFormat> {
    // `is_pdf` finds the signature anywhere in the first kilobyte, so on all of `head` it would accept an HTML page or
    // a ZIP archive that only contains it.
    let content = head.strip_prefix(UTF8_BYTE_ORDER_MARK).unwrap_or(head);
    let signature = content.trim_ascii_start().get(..PDF_SIGNATURE_LENGTH);
    if signature.is_some_and(infer::archive::is_pdf) {
        Some(AttachmentFormat::Pdf)
    } else if infer::image::is_jpeg(head) {
        Some(AttachmentFormat::Jpeg)
    } else if infer::image::is_png(head) {
        Some(AttachmentFormat::Png)
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recognizes_a_signature_only_at_the_start() {
        let cases: [(&[u8], Option<AttachmentFormat>); 9] = [
            (b"%PDF-1.7\n", Some(AttachmentFormat::Pdf)),
            (b"\xEF\xBB\xBF\r\n%PDF-1.4\n", Some(AttachmentFormat::Pdf)),
            (b"\xFF\xD8\xFF\xE0\0\x10JFIF", Some(AttachmentFormat::Jpeg)),
            (b"\x89PNG\r\n\x1A\n", Some(AttachmentFormat::Png)),
            (b"<html><!-- %PDF-1.7 -->", None),
            (b"PK\x03\x04form.pdf%PDF-1.7", None),
            (b"<svg xmlns='http://www.w3.org/2000/svg'/>", None),
            (b"GIF89a", None),
            (b"", None),
        ];
        for (head, expected) in cases {
            assert_eq!(detect_format(head), expected, "{}", head.escape_ascii());
        }
    }
}
