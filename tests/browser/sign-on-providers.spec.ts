// Each provider's responses, from a mock, with the settings of its recipe in docs/accounts.md. No browser is needed.

import { test as base, expect } from "./fixtures.ts";
import {
  CLIENT_ID,
  type Claims,
  MockProvider,
  type ProviderOptions,
  type Responses,
  type TokenSpec,
} from "./mock-provider.ts";

const test = base.extend<{ provider: MockProvider }>({
  provider: async ({ app }, use) => {
    const provider = new MockProvider();
    await use(provider);
    await app.stopExtraServers();
    provider.stop();
  },
});

type Recipe = { settings: string[]; options?: ProviderOptions; responses: Responses; expectedUser: Claims };

const RECIPES: Record<string, Recipe> = {
  "Entra ID": {
    settings: [],
    options: { issuerPath: "/7c1f0e52-3b7a-4c55-9d10-5e2a8f6b4d01/v2.0" },
    responses: {
      idToken: {
        claims: {
          sub: "AAAAAAAAAAAAAAAAAAAAAJq3",
          name: "Maeve O’Brien",
          preferred_username: "maeve.o'brien@example.com",
          roles: ["policydesk-supervisor"],
          ver: "2.0",
        },
      },
    },
    expectedUser: { name: "maeve.obrien@example.com", full_name: "Maeve O’Brien", role: "supervisor" },
  },
  Okta: {
    settings: ["--oidc-scopes=profile,groups", "--oidc-role-claim=groups"],
    responses: {
      idToken: { claims: { sub: "00u1", name: "Noor Aziz", preferred_username: "noor@example.com", amr: ["pwd"] } },
      userInfo: { groups: ["policydesk-agent"], updated_at: 1_790_000_000, zoneinfo: "America/Chicago" },
    },
    expectedUser: { name: "noor@example.com", full_name: "Noor Aziz", role: "agent" },
  },
  Auth0: {
    settings: [
      "--oidc-scopes=profile,email",
      "--oidc-role-claim=https://policydesk.example.com/roles",
      "--oidc-client-auth=client_secret_post",
    ],
    options: { issuerPath: "/", authMethod: "client_secret_post" },
    responses: {
      idToken: {
        claims: {
          sub: "auth0|65f1",
          name: "Theo Park",
          nickname: "theo",
          email: "theo@example.com",
          email_verified: true,
          updated_at: "2026-11-02T09:14:07.512Z",
          "https://policydesk.example.com/roles": ["policydesk-agent"],
        },
      },
    },
    expectedUser: { name: "theo@example.com", full_name: "Theo Park", role: "agent" },
  },
  Cognito: {
    settings: ["--oidc-scopes=profile,email", "--oidc-role-claim=cognito:groups"],
    options: { issuerPath: "/us-east-1_Example" },
    responses: {
      idToken: {
        claims: {
          sub: "54e8a4b8-70d1-70c2-1a4e-0b5f3c9d2e77",
          "cognito:username": "54e8a4b8-70d1-70c2-1a4e-0b5f3c9d2e77",
          "cognito:groups": ["policydesk-supervisor"],
          email: "fang@example.com",
          email_verified: "true",
          token_use: "id",
        },
      },
      userInfo: { email_verified: "true", phone_number_verified: "false", given_name: "芳", family_name: "王" },
    },
    expectedUser: { name: "fang@example.com", full_name: "王芳", role: "supervisor" },
  },
  "AD FS": {
    settings: ["--oidc-scopes=profile,allatclaims", "--oidc-role-claim=role"],
    options: { issuerPath: "/adfs" },
    responses: {
      idToken: {
        claims: {
          sub: "q1Zt+0lXw/8=",
          upn: "rdiaz@example.com",
          unique_name: "EXAMPLE\\rdiaz",
          given_name: "Rosa",
          family_name: "Diaz",
          role: "policydesk-agent",
        },
      },
      userInfo: 401,
    },
    expectedUser: { name: "rdiaz@example.com", full_name: "Rosa Diaz", role: "agent" },
  },
  Zitadel: {
    settings: ["--oidc-role-claim=urn:zitadel:iam:org:project:roles"],
    responses: {
      idToken: { claims: { sub: "2841", aud: [CLIENT_ID, "2839"], azp: CLIENT_ID, client_id: CLIENT_ID } },
      userInfo: {
        name: "Uma Rao",
        preferred_username: "uma",
        locale: null,
        "urn:zitadel:iam:org:project:roles": { "policydesk-supervisor": { "2801": "example.com" } },
      },
    },
    expectedUser: { name: "uma", full_name: "Uma Rao", role: "supervisor" },
  },
  Keycloak: {
    settings: ["--oidc-role-claim=realm_access.roles"],
    options: { issuerPath: "/realms/insurer" },
    responses: {
      idToken: { claims: { sub: "f3a9", typ: "ID", azp: CLIENT_ID, name: "Kai Berg", preferred_username: "kai" } },
      accessToken: {
        claims: {
          typ: "Bearer",
          aud: "account",
          azp: CLIENT_ID,
          realm_access: { roles: ["offline_access", "policydesk-agent"] },
        },
      },
    },
    expectedUser: { name: "kai", full_name: "Kai Berg", role: "agent" },
  },
  "a provider that lists only client_secret_post": {
    settings: [],
    options: { listedAuthMethods: ["client_secret_post"], authMethod: "client_secret_post" },
    responses: { idToken: { claims: { sub: "9", unique_name: "EXAMPLE\\pat", roles: ["policydesk-agent"] } } },
    expectedUser: { name: "pat", full_name: "pat", role: "agent" },
  },
};

for (const [providerName, { settings, options, responses, expectedUser }] of Object.entries(RECIPES)) {
  test(`signs in with the responses of ${providerName}`, async ({ app, provider }) => {
    await provider.start(app, settings, options);
    expect(await provider.signIn(responses)).toEqual(expectedUser);
  });
}

test("signs in with the responses of Google, by domain and verified e-mail address", async ({ app, provider }) => {
  await provider.start(app, [
    "--oidc-scopes=profile,email",
    "--oidc-role-claim=hd,email",
    "--oidc-agents=example.com",
    "--oidc-supervisors=gita@example.com",
    "--oidc-sign-out-prompt=select_account",
  ]);
  const signIn = (claims: Claims, cookie?: string) => {
    const commonClaims = { azp: CLIENT_ID, name: "Gita Shah", hd: "example.com", email_verified: true };
    return provider.signIn({ idToken: { claims: { ...commonClaims, ...claims } } }, cookie);
  };
  expect(await signIn({ sub: "101", email: "gita@example.com" })).toEqual({
    name: "gita@example.com",
    full_name: "Gita Shah",
    role: "supervisor",
  });
  expect(provider.authorization.get("scope")).toBe("openid profile email");
  expect(await signIn({ sub: "102", email: "gil@example.com" })).toMatchObject({ role: "agent" });
  expect(await signIn({ sub: "103", email: "gita@example.com", email_verified: false })).toBe(403);
  // A personal account can have a company's address, but has no `hd`.
  expect(await signIn({ sub: "104", email: "gita@example.com", hd: undefined })).toBe(403);
  expect(await signIn({ sub: "105", email: "gil@example.org", hd: "example.org" })).toBe(403);

  const oldSessionClaims = { sub: "102", email: "gil@example.com", auth_time: 1_700_000_000 };
  expect(await signIn(oldSessionClaims, "policydesk-force-login=1")).toMatchObject({ role: "agent" });
  expect(provider.authorization.get("prompt")).toBe("select_account");
});

test("users with no name claim get distinct names", async ({ app, provider }) => {
  await provider.start(app, []);
  const signIn = (sub: string) => provider.signIn({ idToken: { claims: { sub, roles: ["policydesk-agent"] } } });
  const firstUser = { name: "user-6b86b273", full_name: "user-6b86b273", role: "agent" };
  expect(await signIn("1")).toEqual(firstUser);
  expect(await signIn("2")).toMatchObject({ name: "user-d4735e3a" });

  app.runSql(`update users set full_name = 'user' where name = '${firstUser.name}'`);
  expect(await signIn("1")).toEqual(firstUser);
});

test("an invalid token or another user's claims grant no role, and change no account", async ({ app, provider }) => {
  await provider.start(app, []);
  const identity = { sub: "7", name: "Vera Lind", preferred_username: "vera" };
  const roles = ["policydesk-supervisor"];
  const signInWithIdToken = (token: TokenSpec) =>
    provider.signIn({ idToken: { ...token, claims: { ...identity, roles, ...token.claims } } });
  const signInWithAccessToken = (token: TokenSpec) =>
    provider.signIn({
      idToken: { claims: identity },
      accessToken: { ...token, claims: { azp: CLIENT_ID, roles, ...token.claims } },
    });
  expect(await signInWithIdToken({ claims: {} })).toMatchObject({ role: "supervisor" });
  // The user info might have granted a role, so an access token with none demotes nobody.
  const accessToken = { claims: { azp: CLIENT_ID, roles: ["other-role"] } };
  expect(await provider.signIn({ idToken: { claims: identity }, accessToken, userInfo: 500 })).toBe(403);
  expect(await app.callApi("chen", "GET", "/accounts/vera")).toMatchObject({ role: "supervisor" });
  const standardAccessToken = {
    header: { typ: "at+jwt" },
    claims: { azp: undefined, client_id: CLIENT_ID, roles: ["policydesk-agent"] },
  };
  expect(await signInWithAccessToken(standardAccessToken)).toMatchObject({ role: "agent" });

  const invalidTokens: TokenSpec[] = [
    { claims: {}, signature: "unknown key" },
    { claims: {}, signature: "none" },
    { claims: {}, header: { alg: "HS256" } },
    { claims: { iss: "https://localhost/other" } },
    { claims: { exp: 1_700_000_000 } },
    { claims: { azp: "other-client" } },
    { claims: { aud: [CLIENT_ID, "other-client"], azp: "other-client" } },
    { claims: { aud: [CLIENT_ID, "other-client"], azp: undefined } },
  ];
  for (const token of invalidTokens) {
    expect(await signInWithIdToken(token), JSON.stringify(token)).toBe(403);
    expect(await signInWithAccessToken(token), JSON.stringify(token)).toBe(403);
  }
  expect(await signInWithIdToken({ claims: { aud: "other-client", azp: CLIENT_ID } })).toBe(403);
  expect(await signInWithAccessToken({ claims: { sub: "8" } })).toBe(403);
  for (const userInfo of [{ sub: "8", roles }, 401, 500]) {
    expect(await provider.signIn({ idToken: { claims: identity }, userInfo })).toBe(403);
  }
  expect(await app.callApi("chen", "GET", "/accounts/vera")).toMatchObject({ role: "agent" });
});

test("one address has a limited number of sign-ins waiting for the provider", async ({ app, provider }) => {
  const server = await provider.start(app, ["--trusted-proxies=127.0.0.1"]);
  const startSignIn = async (address: string) => {
    const headers = { "x-forwarded-for": address };
    return (await fetch(`${server.url}/sign-in/provider`, { redirect: "manual", headers })).status;
  };
  const gate = Promise.withResolvers<void>();
  provider.responseGate = gate.promise;
  const statuses = Array.from({ length: 129 }, () => startSignIn("203.0.113.1"));
  expect(await Promise.race(statuses)).toBe(429);
  const otherStatus = startSignIn("203.0.113.2");
  gate.resolve();
  expect(await otherStatus).toBe(303);
  expect((await Promise.all(statuses)).filter((status) => status === 429)).toHaveLength(1);
});
