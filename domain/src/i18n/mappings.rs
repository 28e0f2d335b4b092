//! Messages about an import's mapping, its questions and its dry run.

messages! {
    drop_file => "Drop a CSV or XLSX file here, or choose one", "将 CSV 或 XLSX 文件拖到此处，或点击选择";
    optional_header_row => "Row of the headers (optional)", "表头所在行（选填）";
    import_template => "Template to fill in:", "下载导入模板：";
    hidden_rows_notice(count) => "Hidden rows: {count}. They are imported like the others, so delete any that should not be.", "文件中有 {count} 行被隐藏，它们也会被导入。如不需要，请先删除。";
    import_source => "Headers and saved mappings", "表头与已保存的对应关系";
    header_row_label => "Row of the headers (0 for none)", "表头所在行（无表头填 0）";
    sheet_label => "Sheet", "工作表";
    read_again => "Read again", "重新读取";
    read_sheet => "Read this sheet", "读取此工作表";
    read_again_text => "Reading the file again starts from a newly suggested mapping.", "重新读取后，对应关系将恢复为系统建议。";

    saved_mappings => "Saved mappings", "已保存的对应关系";
    saved_mapping_label => "Saved mapping", "已保存的对应关系";
    use_saved_mapping => "Use", "使用";
    use_offered_mapping => "Use this mapping", "使用此对应关系";
    delete_saved_mapping => "Delete…", "删除…";
    delete_mapping_warning(name) => "The mapping “{name}” will be deleted for all admins.", "对应关系“{name}”将被删除，所有管理员都无法再使用。";
    mapping_file_label => "Mapping file (JSON)", "对应关系文件（JSON）";
    saved_mapping_offer(name) => "“{name}” was saved for a file with these columns.", "已保存的对应关系“{name}”与此文件的列一致。";
    saved_mapping_in_use(name) => "This mapping is saved as “{name}”.", "当前对应关系已保存为“{name}”。";
    saved_mapping_edited(name) => "This mapping is “{name}” with your changes. To keep them for the next file, remember it again below.", "当前对应关系基于“{name}”，并包含您的修改。如需供以后的文件使用，请在下方重新记住。";
    save_mapping_as => "Remember this mapping as (optional)", "记住此对应关系，命名为（选填）";
    remember_mapping => "Remember", "记住";
    mapping_name => "Name", "名称";

    mapping_questions => "Still needed", "待补充";
    mapping_complete => "Nothing is missing from the mapping.", "对应关系已完整，无需补充。";
    missing_fields_text => "A new policy needs these, and no column gives them. Give one value for all policies, or choose a column.", "新保单必须有以下信息，但没有对应的列。请填写适用于所有保单的固定值，或选择一列。";
    field_from_column(field) => "Column for “{field}”", "“{field}”取自的列";
    unknown_codes_text(header, field) => "What do these values of “{header}” mean as “{field}”?", "“{header}”列的以下取值分别对应哪种“{field}”？";
    code_with_row_count(value, count) => "“{value}” · rows: {count}", "“{value}” · {count} 行";
    column_tie_text(header, field) => "“{header}” could be “{field}”, and so could another column. Decide in its row below.", "“{header}”列和另一列都可能是“{field}”，请在下方对应的行中确定。";
    blank_code => "(no value)", "（视为空值）";
    parsed_value => "Read as", "读取结果";
    date_order_label => "Date order", "日期顺序";
    apply_field => "Apply", "应用";
    column_codes(count) => "Codes: {count}", "代码：{count} 个";
    masked_codes_notice => "Values that may be identity numbers are masked, and are not offered as codes.", "可能是证件号码的取值已隐藏，不作为代码列出。";
    too_many_codes_notice => "This column has too many different values to list as codes.", "此列的不同取值过多，无法作为代码列出。";
    second_use_column => "Use this column again", "再次使用此列";
    second_use_field => "for this field", "对应到字段";
    other_constants => "Any other field", "其他字段";

    dry_run_running => "Checking", "试运行中";
    dry_run_finished => "Checked, not imported", "已试运行，未导入";
    dry_run_failed => "Check failed", "试运行失败";
    dry_run_notice => "This was a dry run. No policy has been added or changed.", "这只是试运行，没有新增或修改任何保单。";
    dry_run_outdated => "The mapping has changed since this dry run. Check again.", "试运行之后对应关系已有修改，请重新试运行。";
    would_be_added => "Would add", "将新增";
    would_be_updated => "Would update", "将更新";
    would_be_skipped => "Would skip", "将跳过";
    would_be_rejected => "Would refuse", "将被拒绝";
    finding_count => "Count", "数量";
    finding_row(number) => "Row {number}", "第 {number} 行";
    finding_examples => "Examples", "示例";

    question_missing_field(label, path) => "No column gives “{label}” ({path}).", "没有列提供“{label}”（{path}）。";
    question_unknown_code(header, value, count, label) => "In the column “{header}”, “{value}” (rows: {count}) is no known “{label}”.", "“{header}”列中的“{value}”（{count} 行）不是已知的“{label}”。";
    question_column_choice(header, label) => "Is the column “{header}” the field “{label}”?", "“{header}”列是否为“{label}”？";
    question_options(options) => "Options: {options}", "可选值：{options}";
    prompt_missing_field => "A value for all policies, or @ and a column’s header", "适用于所有保单的固定值，或 @ 加列名";
    prompt_column => "A column’s header", "列名";
    prompt_code => "An option, or - for no value", "可选值之一，或 - 表示空值";
    prompt_option => "An option", "可选值之一";
    prompt_yes_or_no => "yes or no", "是或否";
    prompt_mapping_name => "A name to remember this mapping by", "为此对应关系命名以便记住";
    prompt_hint => "An empty answer skips a question. Ctrl+C imports nothing.", "直接按回车可跳过问题，按 Ctrl+C 则不作导入。";
    prompt_invalid_answer => "That is not one of the options.", "输入的内容不在可选范围内。";
    questions_hint => "To answer, run this in a terminal, or fill in the file that --suggest-mapping writes.", "请在终端中运行此命令以作答，或补全 --suggest-mapping 生成的文件。";
    placeholders_hint => "In the mapping file, fill in each empty constant and replace each “?”.", "请在对应关系文件中填写空白的固定值，并替换每个“?”。";
    saved_mapping_hint => "To use it, give its name to --saved-mapping.", "如需使用，请将其名称传给 --saved-mapping。";

    column_not_in_file(header, columns) => "The file has no column “{header}”. Its columns are: {columns}.", "文件中没有“{header}”列。现有的列：{columns}。";
    number_column_needed(columns) => "No column is known to hold the policy number. Map one of these to it: {columns}.", "无法确定保单号所在的列，请从以下各列中指定：{columns}。";
    bad_mapping_name(limit) => "A mapping’s name has a letter or a digit, and at most {limit} characters.", "对应关系的名称须包含文字或数字，且不超过 {limit} 个字符。";
    mapping_name_taken(name) => "“{name}” is the name of a mapping for other columns. Choose another name, or delete that mapping.", "“{name}”已被另一组列的对应关系使用。请换一个名称，或先删除该对应关系。";
    too_many_mappings(limit) => "At most {limit} mappings are saved. Delete one first.", "最多保存 {limit} 个对应关系，请先删除一个。";
    undecided_code => "Unknown code", "未知代码";
    no_such_mapping => "No mapping is saved under this name.", "没有以此名称保存的对应关系。";
}
