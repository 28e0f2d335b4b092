//! Extractors for the transfer of an attachment: the limit on concurrent transfers, and the body of an upload.

use std::{
    pin::Pin,
    sync::{Arc, LazyLock},
    task::{Context, Poll, ready},
    time::Duration,
};

use axum::{
    body::Bytes,
    extract::{FromRequest, FromRequestParts, Request},
    http::request::Parts,
};
use domain::i18n::Language;
use futures_util::{Stream, StreamExt, stream::BoxStream};
use tokio::{runtime::Handle, time::timeout};

use super::{caller::ActiveCaller, inputs::UploadRequest, origin::RequestOrigin};
use crate::{
    actor::Actor,
    attachments::UploadedFile,
    error::{Result, ServiceError},
    http::{
        app_state::AppState,
        error::{ApiError, ApiResult},
        limits::{MAX_DRAINED_BYTES, MAX_FILE_TRANSFERS},
    },
    infra::fair_budget::{FairBudget, Reservation},
};

/// One client, such as an office behind one address, can have three quarters of the transfers.
const CLIENT_SHARE_FACTOR: usize = 3;
const DRAIN_TIMEOUT: Duration = Duration::from_secs(30);

static TRANSFER_BUDGET: LazyLock<FairBudget> =
    LazyLock::new(|| FairBudget::new(MAX_FILE_TRANSFERS, CLIENT_SHARE_FACTOR));

/// One of the server's [`MAX_FILE_TRANSFERS`], until it is dropped. If the client has its share, the response is 429.
pub struct TransferPermit {
    _reservation: Reservation,
}

impl<S: Sync> FromRequestParts<S> for TransferPermit {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> ApiResult<Self> {
        let Some(origin) = parts.extensions.get::<RequestOrigin>() else {
            return Err(ServiceError::internal("the request has no RequestOrigin extension").into());
        };
        match TRANSFER_BUDGET.try_reserve(origin.client_address.into(), 1) {
            Some(reservation) => Ok(Self {
                _reservation: reservation,
            }),
            None => Err(ServiceError::ClientOverLimit(Language::too_many_file_transfers).into()),
        }
    }
}

/// An authenticated upload of an attachment. It is rejected as [`ActiveCaller`] and [`TransferPermit`] are. It extracts
/// those itself, so that the body is drained after their rejections too.
pub struct AttachmentUpload {
    pub actor: Arc<Actor>,
    pub permit: TransferPermit,
    pub file: UploadedFile,
}

impl FromRequest<Arc<AppState>> for AttachmentUpload {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &Arc<AppState>) -> ApiResult<Self> {
        let (mut parts, body) = request.into_parts();
        let Ok(upload) = UploadRequest::from_request(Request::from_parts(parts.clone(), body), state).await;
        let file = UploadedFile {
            declared_size: upload.content_length,
            frames: DrainOnDrop(Some(upload.chunks)).boxed(),
        };
        let ActiveCaller(actor) = ActiveCaller::from_request_parts(&mut parts, state).await?;
        let permit = TransferPermit::from_request_parts(&mut parts, state).await?;
        Ok(Self { actor, permit, file })
    }
}

/// A body whose unread remainder is discarded in the background if it is dropped. Closing a socket that has unread data
/// resets the connection, and a client that is still sending would then report that instead of the response.
struct DrainOnDrop(Option<BoxStream<'static, Result<Bytes>>>);

impl Stream for DrainOnDrop {
    type Item = Result<Bytes>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let Some(frames) = &mut self.0 else {
            return Poll::Ready(None);
        };
        let item = ready!(frames.poll_next_unpin(context));
        if !matches!(item, Some(Ok(_))) {
            self.0 = None;
        }
        Poll::Ready(item)
    }
}

impl Drop for DrainOnDrop {
    fn drop(&mut self) {
        if let Some(frames) = self.0.take()
            && let Ok(runtime) = Handle::try_current()
        {
            runtime.spawn(timeout(DRAIN_TIMEOUT, drain_frames(frames)));
        }
    }
}

async fn drain_frames(mut frames: BoxStream<'static, Result<Bytes>>) {
    let mut drained_bytes = 0;
    while let Some(Ok(frame)) = frames.next().await {
        drained_bytes += frame.len();
        if drained_bytes > MAX_DRAINED_BYTES {
            return;
        }
    }
}
