//! The queue of uploads. It sends one file at a time, since a browser has six connections to an HTTP/1.1 server, and
//! saves need some. It uses `XMLHttpRequest`, since `fetch` reports no upload progress.

use std::{cell::RefCell, rc::Rc};

use domain::{
    api::{API_PREFIX, MAX_ATTACHMENT_BYTES, MAX_ATTACHMENT_MEGABYTES, USER_HEADER},
    i18n::Language,
};
use wasm_bindgen::{JsCast, JsValue, closure::Closure, prelude::wasm_bindgen};
use web_sys::{Element, Event, File, FileList, HtmlElement, HtmlInputElement, ProgressEvent, XmlHttpRequest};

use super::find_child;
use crate::browser::{
    activity::notify_activity,
    api::{get_user_header, parse_problem},
};

#[wasm_bindgen]
extern "C" {
    /// An element, with the overload of `scrollIntoView` that takes options.
    type ScrollTarget;

    #[wasm_bindgen(method, js_name = scrollIntoView)]
    fn scroll_into_view(this: &ScrollTarget, options: &JsValue);
}

thread_local! {
    /// The first is being sent.
    static QUEUE: RefCell<Vec<Rc<Upload>>> = const { RefCell::new(Vec::new()) };
}

/// One file, and the row that shows its progress or its error.
struct Upload {
    file: File,
    url: String,
    language: Language,
    request: XmlHttpRequest,
    row: Element,
}

/// Adds a row to `uploader` for each of `files`, and uploads them after those that are queued.
pub(super) fn enqueue_files(files: Option<FileList>, uploader: &Element, language: Language) {
    let Some(files) = files else {
        return;
    };
    for file in (0..files.length()).filter_map(|index| files.get(index)) {
        let Some(upload) = Upload::create(file, uploader, language) else {
            continue;
        };
        if upload.file.size() > MAX_ATTACHMENT_BYTES as f64 {
            upload.show_state("rejected", &language.attachment_too_large(MAX_ATTACHMENT_MEGABYTES));
        } else {
            enqueue_upload(upload);
        }
    }
}

/// Returns true while a file is being sent.
pub(super) fn is_uploading() -> bool {
    !QUEUE.with_borrow(Vec::is_empty)
}

fn enqueue_upload(upload: Rc<Upload>) {
    upload.show_state("sending", "");
    let is_idle = !is_uploading();
    QUEUE.with_borrow_mut(|queue| queue.push(upload));
    if is_idle {
        send_next_upload();
    }
}

/// Sends the first upload of the queue that the user has not dismissed.
fn send_next_upload() {
    while let Some(upload) = QUEUE.with_borrow(|queue| queue.first().cloned()) {
        if upload.row.is_connected() && upload.send_request().is_ok() {
            return;
        }
        upload.show_state("failed", upload.language.no_response());
        QUEUE.with_borrow_mut(|queue| queue.remove(0));
    }
}

impl Upload {
    /// Returns the upload of `file`, with a copy of the row template of `uploader` added to its list.
    fn create(file: File, uploader: &Element, language: Language) -> Option<Rc<Self>> {
        let name = file.name();
        let path = uploader.get_attribute("data-upload")?;
        let kind = find_child::<HtmlInputElement>(uploader, "select")?.value();
        let encoded_name = String::from(js_sys::encode_uri_component(&name));

        let template: Element = find_child(uploader, "[hidden] > li")?;
        let row: Element = template.clone_node_with_deep(true).ok()?.unchecked_into();
        find_child::<Element>(&row, "b")?.set_text_content(Some(&name));
        _ = find_child::<Element>(uploader, ".uploads")?.append_child(&row);

        let upload = Rc::new(Self {
            file,
            url: [API_PREFIX, &path, "kind=", &kind, "&name=", &encoded_name].concat(),
            language,
            request: XmlHttpRequest::new().ok()?,
            row,
        });
        let handled_upload = upload.clone();
        let handler: Box<dyn Fn(Event)> = Box::new(move |event| handled_upload.handle_event(&event));
        let listener = Closure::wrap(handler).into_js_value();
        let listener = Some(listener.unchecked_ref());
        upload.request.upload().ok()?.set_onprogress(listener);
        upload.request.set_onloadend(listener);
        upload.row.unchecked_ref::<HtmlElement>().set_onclick(listener);
        Some(upload)
    }

    fn send_request(&self) -> Result<(), JsValue> {
        self.request.open("POST", &self.url)?;
        self.request.set_request_header(USER_HEADER, get_user_header())?;
        self.request.send_with_opt_blob(Some(&self.file))
    }

    fn handle_event(self: &Rc<Self>, event: &Event) {
        match event.type_().as_str() {
            "progress" => {
                let progress: &ProgressEvent = event.unchecked_ref();
                let percent = (100.0 * progress.loaded() / progress.total()) as u32;
                if let Some(bar) = find_child::<Element>(&self.row, "progress") {
                    _ = bar.set_attribute("value", &percent.to_string());
                }
            }
            "loadend" => {
                self.show_response();
                QUEUE.with_borrow_mut(|queue| queue.remove(0));
                send_next_upload();
            }
            _ => {
                let target: Element = leptos::prelude::event_target(event);
                if target.has_attribute("data-retry") {
                    enqueue_upload(self.clone());
                } else if target.has_attribute("data-dismiss") {
                    self.row.remove();
                    _ = self.request.abort();
                }
            }
        }
    }

    fn show_response(&self) {
        if self.request.status().is_ok_and(|status| status == 201) {
            self.row.remove();
            notify_activity();
            return;
        }
        let body = self.request.response_text().ok().flatten().unwrap_or_default();
        let problem = parse_problem(&body, self.language);
        let state = if problem.code.is_transient() {
            "failed"
        } else {
            "rejected"
        };
        self.show_state(state, &problem.get_message());
    }

    /// `state` selects the row's visible parts: `sending` has the progress bar, and `failed` the retry button.
    fn show_state(&self, state: &str, message: &str) {
        self.row.set_class_name(state);
        if let Some(output) = find_child::<Element>(&self.row, "output") {
            output.set_text_content(Some(message));
        }
        if let Ok(options) = js_sys::JSON::parse(r#"{"block":"nearest"}"#) {
            self.row.unchecked_ref::<ScrollTarget>().scroll_into_view(&options);
        }
    }
}
