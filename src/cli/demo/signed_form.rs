//! The demo's attachment: a PDF of one page.

use domain::values::PolicyNumber;

/// Returns a change form for the policy `number`, as the owner would have signed it.
pub(super) fn build_signed_form(number: &PolicyNumber) -> Vec<u8> {
    // A policy number has no character that a PDF string must escape.
    let lines = [
        "Request to change beneficiaries",
        "",
        &format!("Policy: {number}"),
        "Please name both of my beneficiaries as primary, with 50% each.",
        "",
        "Signature of the owner: ____________________",
        "",
        "This is a sample document.",
    ];
    let text_operations = lines.map(|line| format!("({line}) '")).join("\n");
    let content = format!("BT /Body 14 Tf 26 TL 72 740 Td\n{text_operations}\nET");
    build_document(&[
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 /MediaBox [0 0 612 792] >>",
        "<< /Type /Page /Parent 2 0 R /Contents 4 0 R /Resources << /Font << /Body 5 0 R >> >> >>",
        &format!("<< /Length {} >>\nstream\n{content}\nendstream", content.len()),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ])
}

/// Returns a PDF with `objects`, which are numbered from 1. The first is its catalog.
fn build_document(objects: &[&str]) -> Vec<u8> {
    let entry_count = objects.len() + 1;
    let mut document = "%PDF-1.4\n".to_owned();
    let mut cross_references = format!("xref\n0 {entry_count}\n0000000000 65535 f \n");
    for (index, object) in objects.iter().enumerate() {
        cross_references += &format!("{:010} 00000 n \n", document.len());
        document += &format!("{} 0 obj\n{object}\nendobj\n", index + 1);
    }
    let trailer = format!(
        "trailer\n<< /Size {entry_count} /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n",
        document.len()
    );
    [document, cross_references, trailer].concat().into_bytes()
}
