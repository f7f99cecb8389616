//! Asking Android where the app's files are.

use std::path::PathBuf;

use bevy::android::ANDROID_APP;
use bevy::log::error;
use jni::objects::{JObject, JObjectArray, JString};
use jni::{Env, JavaVM, jni_sig, jni_str};
use modatlas::Game;

pub(super) struct Folders {
    /// The base APK, and then its splits, among which are the install-time asset packs.
    pub apks: Vec<PathBuf>,
    pub files: PathBuf,
    /// Android's backup leaves it out.
    pub no_backup: PathBuf,
    /// The system empties it when storage runs short.
    pub cache: PathBuf,
}

/// The game in the APK. Its zips lie outside Android's backup, which stops for all of an app's files past 25 MB.
pub(super) fn game() -> Option<Game> {
    let app = folders()?;
    let (backed_up, home) = (app.files.join("mods"), app.no_backup.join("mods"));
    let mut game = Game::in_apks(app.apks);
    game.load_order_path = Some(backed_up.join("load_order.ron"));
    Some(game.with_mod_directory(super::homes::move_mods(&backed_up, &home)))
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
        let file = jni_sig!("()Ljava/io/File;");
        let no_backup = java.call_method(&activity, jni_str!("getNoBackupFilesDir"), &file, &[])?.l()?;
        let no_backup = java.call_method(&no_backup, jni_str!("getPath"), &text, &[])?.l()?;
        let cache = java.call_method(&activity, jni_str!("getCacheDir"), &file, &[])?.l()?;
        let cache = java.call_method(&cache, jni_str!("getPath"), &text, &[])?.l()?;
        let mut apks = vec![apk];
        apks.extend(split_apks(java, &activity)?);
        let path = |string| java.cast_local::<JString>(string)?.try_to_string(java).map(PathBuf::from);
        let (no_backup, cache) = (path(no_backup)?, path(cache)?);
        Ok(Folders { apks: apks.into_iter().map(path).collect::<Result<_, _>>()?, files, no_backup, cache })
    };
    machine.attach_current_thread(ask).inspect_err(|cause| error!("the app's APK can't be found: {cause}")).ok()
}

/// Their paths, as Java's strings.
fn split_apks<'local>(java: &mut Env<'local>, activity: &JObject) -> jni::errors::Result<Vec<JObject<'local>>> {
    let signature = jni_sig!("()Landroid/content/pm/ApplicationInfo;");
    let info = java.call_method(activity, jni_str!("getApplicationInfo"), signature, &[])?.l()?;
    let splits = java.get_field(&info, jni_str!("splitSourceDirs"), jni_sig!("[Ljava/lang/String;"))?.l()?;
    if splits.as_raw().is_null() {
        return Ok(Vec::new());
    }
    let splits = java.cast_local::<JObjectArray<JObject>>(splits)?;
    (0..splits.len(java)?).map(|index| splits.get_element(java, index)).collect()
}
