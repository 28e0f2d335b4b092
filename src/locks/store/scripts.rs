//! The Lua scripts, each with the prelude in front of it.

use std::sync::LazyLock;

use crate::infra::redis::Script;

macro_rules! define_scripts {
    ($($name:ident = $file_name:literal;)+) => {
        $(pub(super) static $name: LazyLock<Script> = LazyLock::new(|| {
            Script::new(concat!(
                include_str!("../scripts/prelude.lua"),
                include_str!(concat!("../scripts/", $file_name)),
            ))
        });)+
    };
}

define_scripts! {
    ACQUIRE = "acquire.lua";
    ADD_HOLDER_REQUEST = "add_holder_request.lua";
    DECLINE_HOLDER_REQUESTS = "decline_holder_requests.lua";
    DUMP_BUCKET = "dump_bucket.lua";
    EXPIRE_LEASES = "expire_leases.lua";
    GET_LOCK_STATES = "get_lock_states.lua";
    PUBLISH_ACCESS_CHANGE = "publish_access_change.lua";
    PUBLISH_CHANGE = "publish_change.lua";
    RECONCILE_NODE = "reconcile_node.lua";
    REGISTER_PRESENCE = "register_presence.lua";
    REMOVE_LEASES = "remove_leases.lua";
    RENEW_LEASES = "renew_leases.lua";
}
