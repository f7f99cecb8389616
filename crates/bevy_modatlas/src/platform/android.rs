//! Asking Android where the app's files are.

use std::path::PathBuf;

use bevy::android::ANDROID_APP;
use bevy::log::error;
use jni::objects::{JObject, JString};
use jni::{Env, JavaVM, jni_sig, jni_str};

pub(super) struct Folders {
    pub apk: PathBuf,
    pub files: PathBuf,
    /// The system empties it when storage runs short.
    pub cache: PathBuf,
}

/// `None` outside an activity.
#[expect(unsafe_code, reason = "only Java knows where the APK is")]
pub(super) fn folders() -> Option<Folders> {
    let app = ANDROID_APP.get()?;
    let files = app.internal_data_path()?;
    // SAFETY: the pointer is the process's one Java machine.
    let machine = unsafe { JavaVM::from_raw(app.vm_as_ptr().cast()) };
    let ask = |java: &mut Env| -> jni::errors::Result<Folders> {
        let pointer = app.activity_as_ptr().cast();
        // SAFETY: it is a global reference that lasts as long as `app`, and this doesn't delete it.
        let activity = unsafe { java.as_cast_raw::<JObject>(&pointer)? };
        let text = jni_sig!("()Ljava/lang/String;");
        let apk = java.call_method(&activity, jni_str!("getPackageCodePath"), &text, &[])?.l()?;
        let cache = java.call_method(&activity, jni_str!("getCacheDir"), jni_sig!("()Ljava/io/File;"), &[])?.l()?;
        let cache = java.call_method(&cache, jni_str!("getPath"), &text, &[])?.l()?;
        let path = |string| java.cast_local::<JString>(string)?.try_to_string(java).map(PathBuf::from);
        Ok(Folders { apk: path(apk)?, files, cache: path(cache)? })
    };
    machine.attach_current_thread(ask).inspect_err(|cause| error!("the app's APK can't be found: {cause}")).ok()
}
