//! `X-Forwarded-*` headers and `--trusted-proxies`.

use crate::{
    support::{Client, PASSWORD},
    test_app::TestApp,
};

#[tokio::test]
async fn trusts_forwarded_headers_only_from_trusted_proxy() {
    let app = TestApp::new().await;
    let proxied = app
        .cli
        .start_server(&["serve", "--trusted-proxies=10.0.0.0/8, 127.0.0.1"]);
    for (server, name, is_trusted) in [(&app.server, "sam", false), (&proxied, "lina", true)] {
        let create_client = |hops: &str| {
            Client::new(server)
                .with_header("x-forwarded-for", hops)
                .with_header("x-forwarded-proto", "https")
                .with_header("x-request-id", "abc-123")
        };
        // Addresses that the client puts before its own in `X-Forwarded-For` are ignored.
        for attempt in 0..60 {
            create_client(&format!("198.51.100.{attempt}, 203.0.113.9, 10.1.1.1"))
                .sign_in(name, "wrong")
                .await
                .expect_status(if attempt < 10 { 401 } else { 429 });
        }
        let other_address_response = create_client("203.0.113.10")
            .sign_in(name, PASSWORD)
            .await
            .expect_status(if is_trusted { 303 } else { 429 });
        assert_eq!(
            other_address_response.get_header("x-request-id") == "abc-123",
            is_trusted
        );
        assert_eq!(
            create_client("203.0.113.10")
                .sign_in("ada", PASSWORD)
                .await
                .get_header("set-cookie")
                .ends_with("; Secure"),
            is_trusted
        );
    }
    for attempt in 0..=50 {
        let client = Client::new(&proxied).with_header("x-forwarded-for", &format!("198.51.100.{attempt}"));
        client
            .sign_in("chen", "wrong")
            .await
            .expect_status(if attempt < 50 { 401 } else { 429 });
    }
}
