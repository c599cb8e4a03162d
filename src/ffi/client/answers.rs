//! `lb_answers_t` and its functions.

use std::ffi::c_char;
use std::ptr;

use crate::client::Answers;
use crate::event::Interrupt;
use crate::ffi::StreamStatus;
use crate::ffi::boundary::{free_handle, guard_new, items, new_handle, put};
use crate::ffi::callbacks::{set, text};
use crate::ffi::transcript::TranscriptHandle;
use crate::transcript::OpenQuestion;

/// No answers yet to what `interrupt` asks. It is that of an event or reply, or NULL for use with
/// `lb_answers_set` alone. Free the answers with `lb_answers_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_answers_new(interrupt: *const Interrupt) -> *mut Answers {
    // SAFETY: by the contract of the C API.
    unsafe { guard_new(|| Some(new_handle(interrupt.as_ref().map(Answers::new).unwrap_or_default()))) }
}

/// No answers yet to the open questions of a transcript. NULL if `transcript` is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_answers_from_transcript(transcript: *const TranscriptHandle) -> *mut Answers {
    // SAFETY: by the contract of the C API.
    guard_new(|| Some(new_handle(Answers::from_transcript(unsafe { transcript.as_ref() }?.0.get()?))))
}

/// Frees answers. A call that was given them has its own copy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_answers_free(answers: *mut Answers) {
    // SAFETY: by the contract of the C API.
    unsafe { free_handle(answers) }
}

/// What to ask the user: `*count` questions, lent until `lb_answers_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_answers_questions(
    answers: *const Answers,
    count: *mut usize,
) -> *const *const OpenQuestion {
    // SAFETY: by the contract of the C API.
    unsafe {
        let questions = answers.as_ref().map(Answers::questions);
        put(count, questions.map_or(0, <[_]>::len));
        questions.map_or(ptr::null(), <[_]>::as_ptr).cast()
    }
}

/// Answers the question at `index` with option labels or free text. It is refused for another kind
/// of question, for no choice, and for several without `multi_select`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_answers_choose(
    answers: *mut Answers,
    index: usize,
    choices: *const *const c_char,
    num_choices: usize,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        set(answers, |answers| {
            let choices = items(choices, num_choices, "choices")?.iter().map(|&choice| text(choice, "a choice"));
            answers.choose(index, &choices.collect::<Result<Vec<_>, _>>()?)?;
            Ok(answers)
        })
    }
}

/// Passes on the user's yes or no to the authorization at `index`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_answers_authorize(answers: *mut Answers, index: usize, allowed: bool) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe { set(answers, |answers| answers.authorize(index, allowed).map(|()| answers)) }
}

/// Sets one answer directly.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lb_answers_set(
    answers: *mut Answers,
    key: *const c_char,
    question: *const c_char,
    answer: *const c_char,
) -> StreamStatus {
    // SAFETY: by the contract of the C API.
    unsafe {
        set(answers, |answers| {
            answers.set(text(key, "key")?, text(question, "question")?, text(answer, "answer")?);
            Ok(answers)
        })
    }
}
