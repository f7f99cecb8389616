//! Files that the player drops on the page, or picks in the browser's dialog.

use std::cell::{Cell, RefCell};
use std::io;
use std::rc::Rc;

use js_sys::{Reflect, Uint8Array};
use modatlas::{Source, printable};
use wasm_bindgen::JsCast;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{DragEvent, Event, EventTarget, File, FileList, HtmlInputElement};

#[derive(Default)]
struct Page {
    chooser: Option<HtmlInputElement>,
    awaits_release: Cell<bool>,
    accepts_drops: Cell<bool>,
    is_hovering: Cell<bool>,
    largest: Cell<u64>,
    arrived: RefCell<Vec<io::Result<Source>>>,
}

thread_local!(static PAGE: Rc<Page> = Page::listen());

impl Page {
    fn listen() -> Rc<Self> {
        let Some(document) = web_sys::window().and_then(|window| window.document()) else { return Rc::default() };
        let chooser: Option<HtmlInputElement> = document.create_element("input").ok().map(JsCast::unchecked_into);
        let page = Rc::new(Self { chooser, ..Self::default() });
        if let Some(chooser) = &page.chooser {
            chooser.set_type("file");
            chooser.set_accept(".zip,application/zip");
            chooser.set_multiple(true);
            page.on(chooser, "change", |page, _| {
                page.read(page.chooser.as_ref().and_then(HtmlInputElement::files));
                // Or picking the same file again would be no change.
                page.chooser.iter().for_each(|chooser| chooser.set_value(""));
            });
        }
        page.on(&document, "pointerup", |page, _| {
            page.chooser.iter().filter(|_| page.awaits_release.take()).for_each(|chooser| chooser.click());
        });
        for name in ["dragover", "dragleave", "drop"] {
            page.on(&document, name, Self::drag);
        }
        page
    }

    fn on(self: &Rc<Self>, target: &EventTarget, name: &str, handle: fn(&Rc<Self>, Event)) {
        let page = self.clone();
        let listener = Closure::<dyn Fn(Event)>::new(move |event| handle(&page, event)).into_js_value();
        _ = target.add_event_listener_with_callback(name, listener.unchecked_ref());
    }

    fn drag(self: &Rc<Self>, event: Event) {
        let carried = event.dyn_ref().and_then(DragEvent::data_transfer);
        let Some(carried) = carried.filter(|it| self.accepts_drops.get() && it.types().includes(&"Files".into(), 0))
        else {
            return;
        };
        // Or the browser would leave the game to show the file.
        event.prevent_default();
        self.is_hovering.set(event.type_() == "dragover");
        self.read(carried.files().filter(|_| event.type_() == "drop"));
    }

    fn read(self: &Rc<Self>, list: Option<FileList>) {
        let files: Vec<_> = list.iter().flat_map(|list| (0..list.length()).filter_map(|at| list.get(at))).collect();
        let page = self.clone();
        spawn_local(async move {
            // Together, so that a menu tells of them together.
            let mut arrived = Vec::new();
            for file in files {
                let read = content(&file, page.largest.get()).await;
                let named = |cause| io::Error::other(format!("{}: {cause}", printable(&file.name())));
                arrived.push(read.map(|bytes| Source::zip(file.name(), bytes)).map_err(named));
            }
            page.arrived.borrow_mut().extend(arrived);
        });
    }
}

async fn content(file: &File, largest: u64) -> Result<Vec<u8>, String> {
    // Installing holds a few copies at once.
    let largest = largest.min(256 << 20);
    if file.size() > largest as f64 {
        return Err(format!("it is larger than the {} MiB that can be installed in a browser", largest >> 20));
    }
    let buffer =
        JsFuture::from(file.array_buffer()).await.or(Err("it can't be read. If it is a folder, zip it first"))?;
    Ok(Uint8Array::new(&buffer).to_vec())
}

pub(crate) fn open_chooser() {
    let property = |of: JsValue, name: &str| Reflect::get(&of, &name.into());
    let is_allowed =
        ["navigator", "userActivation", "isActive"].into_iter().try_fold(js_sys::global().into(), property);
    PAGE.with(|page| match is_allowed.is_ok_and(|is_active| is_active.is_falsy()) {
        // A finger allows a dialog only as it lifts, and Bevy's buttons act when it lands.
        true => page.awaits_release.set(true),
        false => page.chooser.iter().for_each(|chooser| chooser.click()),
    });
}

pub(crate) fn configure(accepts_drops: bool, largest: u64) {
    PAGE.with(|page| (page.accepts_drops.set(accepts_drops), page.largest.set(largest)));
}

pub(crate) fn is_hovering() -> bool {
    PAGE.with(|page| page.is_hovering.get())
}

pub(crate) fn take() -> Vec<io::Result<Source>> {
    PAGE.with(|page| page.arrived.take())
}
