//! Desktop notifications.

use leptos::prelude::window;
use web_sys::{Notification, NotificationOptions, NotificationPermission};

/// Prompts for permission to show notifications, unless the user has already granted or denied it.
pub fn request_notification_permission() {
    if get_permission() == Some(NotificationPermission::Default) {
        _ = Notification::request_permission();
    }
}

/// Shows a notification with `title` and `body`. Does nothing unless the user has granted permission.
pub fn show_notification(title: &str, body: &str) {
    if get_permission() == Some(NotificationPermission::Granted) {
        let options = NotificationOptions::new();
        options.set_body(body);
        _ = Notification::new_with_options(title, &options);
    }
}

/// Returns `None` if the browser has no Notifications API, as on some phones.
fn get_permission() -> Option<NotificationPermission> {
    window().get("Notification").map(|_| Notification::permission())
}
