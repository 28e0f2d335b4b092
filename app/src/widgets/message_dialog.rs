//! A dialog that reads one line of text and sends it to the API.

use domain::api::{HolderRequestBody, MAX_HOLDER_MESSAGE_LENGTH};
use leptos::{prelude::*, task::spawn_local};

use super::{alert::render_alert, dialog::Dialog, reactive::render_reactive_view, tone::Tone};
use crate::browser::{
    api::{Request, build_post},
    island_context::use_language,
};

/// Returns the requests that carry the entered text.
type BuildRequests = Box<dyn Fn(&str) -> Vec<Request> + Send + Sync>;

/// How a [`MessageDialog`] ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DialogOutcome {
    /// Every request succeeded.
    Sent,
    Cancelled,
}

/// The contents and callbacks of the dialog.
pub struct MessageDialog {
    pub title: &'static str,
    pub description: String,
    pub input_label: &'static str,
    pub confirm_label: &'static str,
    /// Whether the action is irreversible. The text is then required.
    pub is_destructive: bool,
    pub max_length: usize,
    pub build_requests: BuildRequests,
    pub on_close: Callback<DialogOutcome>,
}

impl MessageDialog {
    /// Returns the dialog that posts an optional message for a lock's holder to each of `paths`.
    pub fn for_holder_request(
        title: &'static str,
        description: String,
        paths: Vec<String>,
        on_close: Callback<DialogOutcome>,
    ) -> Self {
        let language = use_language();
        Self {
            title,
            description,
            input_label: language.message(),
            confirm_label: language.send(),
            is_destructive: false,
            max_length: MAX_HOLDER_MESSAGE_LENGTH,
            build_requests: Box::new(move |message| {
                let message = message.to_owned();
                let body = HolderRequestBody { message };
                paths.iter().map(|path| build_post(path.clone(), &body)).collect()
            }),
            on_close,
        }
    }

    /// Renders the dialog. Confirming sends the requests in order; the first failure stops them and shows its message.
    pub fn render_dialog(self) -> AnyView {
        let Self {
            title,
            description,
            input_label,
            confirm_label,
            is_destructive,
            max_length,
            build_requests,
            on_close,
        } = self;
        let language = use_language();
        let input_text = RwSignal::new(String::new());
        let error_message = RwSignal::new(None::<String>);

        let on_confirm = Callback::new(move |()| {
            let requests = build_requests(&input_text.read_untracked());
            spawn_local(async move {
                for request in requests {
                    if let Err(problem) = request.fetch_text(language).await {
                        error_message.try_set(Some(problem.get_message()));
                        return;
                    }
                }
                on_close.try_run(DialogOutcome::Sent);
            });
        });
        let on_cancel = Callback::new(move |()| on_close.run(DialogOutcome::Cancelled));
        let error_alert =
            render_reactive_view(move || error_message.get().map(|message| render_alert(Tone::Error, message)));
        view! {
            <Dialog title confirm_label cancel_label=language.cancel() is_destructive on_confirm on_close=on_cancel>
                <p>{description}</p>
                <div class="field">
                    <label>
                        <span>{input_label}</span>
                        <input
                            required=is_destructive
                            maxlength=max_length
                            autocomplete="off"
                            on:input=move |event| input_text.set(event_target_value(&event))
                        />
                    </label>
                </div>
                {error_alert}
            </Dialog>
        }
        .into_any()
    }
}
