//! The names and places that sample policies are made from.

/// Comma-separated words in Chinese, and then in English.
pub(super) type WordLists = [&'static str; 2];

pub(super) const SURNAMES: WordLists = [
    "王,李,张,刘,陈,杨,黄,赵,周,吴,徐,孙,林,何,欧阳",
    "Whitfield,Alvarez,Nguyen,O’Brien,Patel,Johnson,Kowalski,Reyes,Bennett,Haddad,Lindqvist,Carter",
];
pub(super) const FEMALE_GIVEN_NAMES: WordLists = [
    "芳,静,丽华,雪梅,婷,晓燕,思琪,雨欣,佳怡,敏",
    "Dana,Maria,Grace,Olivia,Renée,Hannah,Priya,Chloe,Naomi,Ruth",
];
pub(super) const MALE_GIVEN_NAMES: WordLists = [
    "强,磊,建国,志远,浩然,俊杰,明,子轩,海涛,勇",
    "James,Marcus,José,Ethan,Samuel,Victor,Owen,Daniel,Theo,Andre",
];
pub(super) const CITIES: WordLists = [
    "杭州市西湖区,上海市徐汇区,成都市武侯区,北京市朝阳区,深圳市南山区,武汉市江岸区",
    "Portland OR,Austin TX,Madison WI,Raleigh NC,Tucson AZ,Albany NY",
];
pub(super) const STREETS: WordLists = [
    "桂花路,望江街,青云路,梧桐巷,文澜路",
    "Maple Street,Harbor Road,Juniper Lane,Orchard Avenue,Mill Court",
];
pub(super) const OCCUPATIONS: WordLists = [
    "教师,软件工程师,会计,护士,销售经理,厨师,司机",
    "Teacher,Software engineer,Accountant,Nurse,Electrician,Chef,Pharmacist",
];
