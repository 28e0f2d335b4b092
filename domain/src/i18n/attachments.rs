//! Attachments: their panel, their page, their errors and their audit records.

messages! {
    attachments_title => "Attachments", "附件";
    no_attachments => "No attachments.", "暂无附件。";
    other_attachments => "Other files on this policy", "该保单的其他附件";
    document_kind => "Document type", "资料类型";
    add_files => "Add files", "添加附件";
    upload_hint(megabytes) => "Or drop or paste them on this page. PDF, JPEG or PNG, up to {megabytes} MB each.", "也可拖入或粘贴到本页面。支持 PDF、JPEG、PNG，每个不超过 {megabytes} MB。";
    upload_progress => "Upload progress", "上传进度";
    retry_upload => "Try again", "重试";
    dismiss_upload => "Dismiss", "移除";
    attachment_preview => "Preview", "预览";
    close_preview => "Close preview", "关闭预览";
    download_attachment => "Download", "下载";
    link_to_request(number) => "Attach to request no. {number}", "关联到保全申请 {number} 号";
    link_to_this_request => "Attach to this request", "关联到本申请";
    open_attachment_withdrawal => "Withdraw…", "作废…";
    withdraw_attachment => "Withdraw attachment", "作废附件";
    attachment_withdrawal_reason => "Reason for withdrawing it", "作废原因";
    attachment_withdrawal_warning => "Nobody can open a withdrawn attachment, and it no longer counts for any request. This can’t be undone.", "附件作废后任何人都无法再打开，也不再作为任何申请的资料。此操作无法撤销。";
    attachment_withdrawn_by(name, reason) => "Withdrawn by {name}: “{reason}”", "已由 {name} 作废：“{reason}”";
    attachment_file => "File", "文件";
    attachment_uploader => "Added by", "上传人";

    document_signed_form => "Signed form", "保全申请书";
    document_identity => "ID document", "身份证件";
    document_consent => "Consent", "同意书";
    document_correspondence => "Correspondence", "往来信函";
    document_other => "Other", "其他资料";
    pdf_format => "PDF", "PDF";
    jpeg_format => "JPEG", "JPEG";
    png_format => "PNG", "PNG";

    no_such_attachment => "There is no attachment with that id.", "没有此 id 的附件。";
    attachment_is_withdrawn => "This attachment was withdrawn.", "该附件已作废。";
    attachment_too_large(megabytes) => "This file is larger than the limit of {megabytes} MB. Scan it at a lower resolution, or split it.", "文件超过 {megabytes} MB 的上限，请降低扫描分辨率或拆分后上传。";
    unsupported_file_type => "This file’s content isn’t PDF, JPEG or PNG. Save or scan it in one of those formats.", "文件内容不是 PDF、JPEG 或 PNG，请另存或扫描为其中一种格式。";
    empty_attachment => "This file is empty.", "该文件为空。";
    too_many_attachments(limit) => "A policy can have at most {limit} attachments.", "每份保单最多 {limit} 个附件。";
    attachment_request_unknown => "This policy has no change request with that id.", "该保单没有此 id 的保全申请。";
    attachment_request_closed => "That request is closed, so nothing can be attached to it.", "该申请已结束，不能再添加附件。";
    too_many_file_transfers => "Too many attachments are being sent or received, from your address or in all. Try again in a moment.", "同时传输的附件过多，请稍后重试。";

    audit_attachment_download => "Attachment opened", "调阅附件";
    audit_attachment_withdrawal => "Attachment withdrawn", "作废附件";
}
