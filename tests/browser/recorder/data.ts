// The policies and the import file that a recording starts from. Every person and number is fictitious.
// No rule's result may depend on the date: cover on a child is within the lowest limit, and none ends before 2092.

import example from "../../policy.json" with { type: "json" };

export const US_POLICY = "/policies/US-2022-000042";
export const CN_POLICY = "/policies/CN-2021-000007";
export const CHILD_POLICY = "/policies/CN-2023-000118";
export const COMPANY_POLICY = "/policies/00004217";

/** Replaces the mistyped number of the second beneficiary of `CN_POLICY`. */
export const CORRECTED_RESIDENT_ID = "990100195511080370";

const CN_OWNER = {
  kind: "person",
  name: "王建国",
  sex: "male",
  born_on: "1980-03-15",
  identity: { kind: "resident_id", number: "990100198003150014" },
  phone: "+8613800138000",
  address: "示例市长宁路 18 号",
};

export const POLICIES = [
  {
    ...example,
    basic: {
      ...example.basic,
      insured: { ...example.basic.insured, identity: { kind: "ssn", number: "012-34-5678" }, occupation: "Teacher" },
    },
    beneficiaries: {
      designation: "named",
      entries: [
        { ...example.beneficiaries.entries[0], irrevocable: true },
        { ...example.beneficiaries.entries[1], per_stirpes: true },
        { rank: 2, kind: "trust", name: "Lindqvist Family Trust", relation: "other", share: "100" },
      ],
    },
  },
  {
    number: "CN-2021-000007",
    jurisdiction: "CN",
    currency: "CNY",
    status: "in_force",
    issued_on: "2021-03-01",
    basic: {
      owner: CN_OWNER,
      insured: { kind: "person", name: "李秀英", identity: { kind: "resident_id", number: "99010019820721004X" } },
      owner_relation: "spouse",
    },
    beneficiaries: {
      designation: "named",
      entries: [
        {
          rank: 1,
          kind: "person",
          name: "王小雨",
          relation: "child",
          share: "2/3",
          born_on: "2019-06-01",
          identity: { kind: "resident_id", number: "990100201906010121" },
          irrevocable: true,
          guardian: "王建国",
        },
        {
          rank: 1,
          kind: "person",
          name: "李德福",
          relation: "parent",
          share: "1/3",
          identity: { kind: "resident_id", number: "990100195511080231" },
        },
      ],
    },
    coverage: {
      frequency: "half_yearly",
      items: [
        {
          role: "base",
          kind: "whole_life",
          plan: "安康终身",
          sum_insured: "50万",
          premium: "4200",
          starts_on: "2021-03-01",
        },
      ],
    },
  },
  {
    number: "CN-2023-000118",
    jurisdiction: "CN",
    currency: "CNY",
    status: "in_force",
    issued_on: "2023-09-01",
    basic: {
      owner: CN_OWNER,
      insured: { kind: "person", name: "王小雪", identity: { kind: "resident_id", number: "990100201509020465" } },
      owner_relation: "parent",
    },
    beneficiaries: { designation: "legal_heirs" },
    coverage: {
      frequency: "quarterly",
      items: [
        {
          role: "base",
          kind: "endowment",
          plan: "成长两全",
          sum_insured: "20万",
          premium: "900",
          starts_on: "2023-09-01",
        },
      ],
    },
  },
  {
    number: "00004217",
    jurisdiction: "other",
    currency: "JPY",
    status: "paid_up",
    issued_on: "2015-07-01",
    basic: {
      owner: { kind: "organisation", name: "=Kestrel & Co, Ltd", identity: { kind: "other", number: "00731908" } },
      insured: { kind: "person", name: "Renée O'Brien", sex: "female", born_on: "1971-12-30" },
      owner_relation: "employer",
    },
    beneficiaries: { designation: "estate" },
    coverage: {
      frequency: "single",
      items: [
        {
          role: "base",
          kind: "annuity",
          plan: "007",
          sum_insured: "30000000",
          premium: "1250000",
          starts_on: "2015-07-01",
        },
      ],
    },
  },
];

/** The shares of the second policy total 90%, so it is imported with a warning. */
export const IMPORT_FILE = `Ref,First,Last,Tax ID,State,Issued,Product,Face,Cost,Heir,Tie,Part,Branch
L-1001,Omar,Haddad,219-09-9999,A,03/04/2019,Term 30,100000,250,Mina Haddad,spouse,100,North
L-1002,Grace,Whitfield,,D,05/06/2020,Term 10,75000,180.50,Paul Whitfield,child,90,South
`;
export const IMPORTED_POLICIES = ["/policies/L-1001", "/policies/L-1002"];

export const MAPPING = {
  columns: [
    { header: "Ref", field: "number" },
    { header: "First", field: "basic.owner.name", join_order: 1 },
    { header: "Last", field: "basic.owner.name", join_order: 2 },
    { header: "Tax ID", field: "basic.owner.identity.number" },
    { header: "State", field: "status", codes: { A: "in_force", D: "claim_pending" } },
    { header: "Issued", field: "issued_on", date_order: "day_first" },
    { header: "Product", field: "coverage.items[0].plan" },
    { header: "Face", field: "coverage.items[0].sum_insured" },
    { header: "Cost", field: "coverage.items[0].premium" },
    { header: "Heir", field: "beneficiaries.entries[0].name" },
    { header: "Tie", field: "beneficiaries.entries[0].relation" },
    { header: "Part", field: "beneficiaries.entries[0].share" },
    { header: "Branch", field: null },
  ],
  constants: {
    jurisdiction: "US",
    currency: "USD",
    "coverage.frequency": "annual",
    "coverage.items[0].kind": "term_life",
  },
};
