//! The editor against a model of the server, with events in any order.

mod change_requests;
mod policy_page;
mod save_log;
mod server_model;
mod several_sections;
mod simulation;
mod step;

use proptest::prelude::*;

use self::{simulation::Simulation, step::generate_step};

proptest! {
    #![proptest_config(crate::build_seeded_config())]

    #[test]
    fn no_event_order_loses_an_edit_or_an_update_or_commits_an_unconfirmed_form(
        steps in prop::collection::vec(generate_step(), 0..300),
    ) {
        let mut simulation = Simulation::new();
        for step in steps {
            simulation.run_step(step);
            simulation.check_invariants();
        }
        simulation.drain_requests();
        simulation.check_final_state();
    }
}
