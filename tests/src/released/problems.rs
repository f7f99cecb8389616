//! Problems and their codes.

use modatlas::{Problem, ProblemCode, Severity, printable};
use serde_json::json;

use super::assert_json;

const CODES: [(ProblemCode, &str, Severity); 37] = [
    (ProblemCode::SettingsInvalid, "settings-invalid", Severity::Error),
    (ProblemCode::LoadOrderInvalid, "load-order-invalid", Severity::Error),
    (ProblemCode::ManifestInvalid, "manifest-invalid", Severity::Error),
    (ProblemCode::UnknownField, "unknown-field", Severity::Warning),
    (ProblemCode::IdInvalid, "id-invalid", Severity::Error),
    (ProblemCode::ModUnreadable, "mod-unreadable", Severity::Error),
    (ProblemCode::ModMissing, "mod-missing", Severity::Error),
    (ProblemCode::ModSuperseded, "mod-superseded", Severity::Note),
    (ProblemCode::SeveralMods, "several-mods", Severity::Error),
    (ProblemCode::ArchiveUnsupported, "archive-unsupported", Severity::Warning),
    (ProblemCode::RequirementUnmet, "requirement-unmet", Severity::Error),
    (ProblemCode::OrderCycle, "order-cycle", Severity::Error),
    (ProblemCode::ModConflict, "mod-conflict", Severity::Error),
    (ProblemCode::LimitExceeded, "limit-exceeded", Severity::Error),
    (ProblemCode::PathUnsafe, "path-unsafe", Severity::Warning),
    (ProblemCode::FileUnreadable, "file-unreadable", Severity::Error),
    (ProblemCode::NameInvalid, "name-invalid", Severity::Warning),
    (ProblemCode::NameCase, "name-case", Severity::Warning),
    (ProblemCode::NameDuplicate, "name-duplicate", Severity::Warning),
    (ProblemCode::NoSprites, "no-sprites", Severity::Warning),
    (ProblemCode::MisplacedOverride, "misplaced-override", Severity::Warning),
    (ProblemCode::OverrideConflict, "override-conflict", Severity::Note),
    (ProblemCode::ImageUnreadable, "image-unreadable", Severity::Error),
    (ProblemCode::ImageAnimated, "image-animated", Severity::Note),
    (ProblemCode::ImageDownscaled, "image-downscaled", Severity::Warning),
    (ProblemCode::SizeChanged, "size-changed", Severity::Note),
    (ProblemCode::SheetInvalid, "sheet-invalid", Severity::Error),
    (ProblemCode::DefinitionsUnreadable, "definitions-unreadable", Severity::Error),
    (ProblemCode::DefinitionInvalid, "definition-invalid", Severity::Error),
    (ProblemCode::GridMismatch, "grid-mismatch", Severity::Error),
    (ProblemCode::FrameOutOfRange, "frame-out-of-range", Severity::Error),
    (ProblemCode::UnknownSource, "unknown-source", Severity::Error),
    (ProblemCode::DefinitionCycle, "definition-cycle", Severity::Error),
    (ProblemCode::MadeByCode, "made-by-code", Severity::Warning),
    (ProblemCode::MutationPanicked, "mutation-panicked", Severity::Error),
    (ProblemCode::BakeFailed, "bake-failed", Severity::Error),
    (ProblemCode::PagesLarge, "pages-large", Severity::Warning),
];

#[test]
fn each_code_keeps_its_text_and_severity() {
    let all: &[ProblemCode] = ProblemCode::ALL;
    for (code, text, severity) in CODES {
        assert!(all.contains(&code), "{text}");
        is!(&'static str, code.as_str(), text);
        is!(Severity, code.severity(), severity);
        assert_eq!((code.to_string().as_str(), json!(code)), (text, json!(text)));
    }
    // No wildcard: a game may match on every severity.
    let rank = |severity| match severity {
        Severity::Error => 0,
        Severity::Warning => 1,
        Severity::Note => 2,
    };
    let severities = [Severity::Error, Severity::Warning, Severity::Note];
    assert!(severities.is_sorted() && severities.map(rank).is_sorted());
    assert_eq!(json!(severities), json!(["error", "warning", "note"]));
}

#[test]
fn a_problem_keeps_its_fields_and_keys() {
    let mut problem: Problem =
        Problem::new(ProblemCode::BakeFailed, "ours").in_mod("winter").in_file("a.ron").for_sprite("a");
    (problem.line, problem.column, problem.hint) = (Some(2_u32), Some(3_u32), String::from("try again"));
    is!(bool, problem.is_error(), true);
    is!(Severity, problem.severity, Severity::Error);
    is!(ProblemCode, problem.code, ProblemCode::BakeFailed);
    is!(String, problem.message, "ours");
    is!(Option<String>, problem.mod_id, Some("winter".into()));
    is!(Option<String>, problem.file, Some("a.ron".into()));
    is!(Option<String>, problem.sprite, Some("a".into()));
    is!(String, printable("plain"), "plain");

    let stored = json!({
        "severity": "error", "code": "bake-failed", "message": "ours", "hint": "try again",
        "mod": "winter", "file": "a.ron", "line": 2, "column": 3, "sprite": "a",
    });
    assert_json(&problem, stored.clone());
    assert_eq!(serde_json::from_value::<Problem>(stored).unwrap(), problem);
    let _: Box<dyn std::error::Error + Send + Sync> = problem.into();
}
