//! The name under which an attachment is stored and saved.

use domain::api::AttachmentFormat;

const DEFAULT_STEM: &str = "attachment";

/// Returns the last segment of the path `given_name`, ending in an extension of `format`. A file that is saved under
/// it opens as that format, whatever else its content could be read as. The characters that reorder text are removed,
/// since they can disguise the extension.
pub(super) fn build_file_name(given_name: &str, format: AttachmentFormat) -> String {
    let segment = given_name.rsplit(['/', '\\']).next().unwrap_or_default();
    let visible_name = segment.replace(is_bidirectional_control, "");
    let name = match visible_name.trim() {
        "" => DEFAULT_STEM,
        name => name,
    };
    let extensions = list_extensions(format);
    let lowercase_name = name.to_ascii_lowercase();
    if extensions.iter().any(|extension| lowercase_name.ends_with(extension)) {
        name.to_owned()
    } else {
        [name, extensions[0]].concat()
    }
}

/// Returns the usual extension first.
fn list_extensions(format: AttachmentFormat) -> &'static [&'static str] {
    match format {
        AttachmentFormat::Pdf => &[".pdf"],
        AttachmentFormat::Jpeg => &[".jpg", ".jpeg"],
        AttachmentFormat::Png => &[".png"],
    }
}

fn is_bidirectional_control(character: char) -> bool {
    matches!(character, '\u{61C}' | '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ends_every_name_with_the_extension_of_its_format() {
        for (given_name, format, expected) in [
            ("申请书.PDF", AttachmentFormat::Pdf, "申请书.PDF"),
            ("photo.jpeg", AttachmentFormat::Jpeg, "photo.jpeg"),
            ("photo.png", AttachmentFormat::Jpeg, "photo.png.jpg"),
            ("form.html", AttachmentFormat::Pdf, "form.html.pdf"),
            ("C:\\scans\\..\\id.png", AttachmentFormat::Png, "id.png"),
            ("../../form", AttachmentFormat::Pdf, "form.pdf"),
            ("form\u{202E}gnp.pdf", AttachmentFormat::Pdf, "formgnp.pdf"),
            (" ", AttachmentFormat::Png, "attachment.png"),
        ] {
            assert_eq!(build_file_name(given_name, format), expected);
        }
    }
}
