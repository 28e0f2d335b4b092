//! Schema migration at start-up.

use super::doctor::list_doctor_problems;
use crate::{
    support::{CliRunner, Client, Topology},
    test_app::{TestApp, TestDatabase},
};

#[tokio::test]
async fn migrates_once_and_rejects_newer_schema() {
    let app = TestApp::with_durable_postgres(Topology::Single).await;
    let database = TestDatabase::create_empty();
    let cli = CliRunner::with_stores(&database.get_url(), &app.redis.get_url());
    let servers = std::thread::scope(|scope| {
        [(); 6]
            .map(|()| scope.spawn(|| cli.start_server(&["serve"])))
            .map(|start| start.join().unwrap())
    });
    for server in &servers {
        Client::new(server).get_page("/readyz").await.expect_status(200);
    }

    app.run_sql("insert into _sqlx_migrations values (9999, 'from the future', now(), true, '', 0)")
        .await;
    assert!(
        app.cli
            .run_expecting_failure(&["serve", "--listen=127.0.0.1:0"], "")
            .contains("newer than this build")
    );
    assert!(list_doctor_problems(&app.cli, &[])[0].contains("newer than this build"));
}
