//! Cancelling, waiting, pulling, and the order of callbacks.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock, mpsc};
use std::time::Duration;

use futures_util::FutureExt;
use lbstream::client::*;
use lbstream::*;

use crate::support::*;

#[test]
fn cancel_works_while_the_server_is_silent_and_without_the_client() {
    for reply in [Reply::nothing(), Reply::stream(start())] {
        let mock = Mock::new([reply.then_hang()]);
        let call = mock.client().conversation_streamed("a", "q", None, None, |_, _| {});
        assert!(call.wait_timeout(Duration::from_millis(50)).is_none());
        let other = call.clone();
        std::thread::spawn(move || other.cancel());
        assert_eq!(call.wait_timeout(PATIENCE).unwrap().unwrap_err().kind(), ErrorKind::Cancelled);
    }
}

#[test]
fn after_a_cancel_from_the_callback_no_event_comes() {
    let mock = Mock::new([Reply::stream(SAMPLE)]);
    let received = Received::of(|mut on_event| {
        mock.client().conversation_streamed("a", "q", None, None, move |item, handle| {
            handle.cancel();
            on_event(item, handle);
        })
    });
    assert_eq!(
        (received.outline().as_str(), received.result.unwrap_err().kind()),
        ("chat_started", ErrorKind::Cancelled)
    );
}

#[test]
fn done_runs_once_and_last_whenever_the_cancel_comes() {
    let mock = Mock::new([Reply::stream(SAMPLE)]);
    let client = mock.client();
    for delay in 0..100 {
        let (sender, receiver) = mpsc::channel();
        let for_events = sender.clone();
        let call = client.conversation_streamed("a", "q", None, None, move |_, _| {
            std::thread::yield_now();
            for_events.send("event").unwrap();
        });
        let call = call.then(move |_| sender.send("done").unwrap());
        std::thread::sleep(Duration::from_micros(delay * 40));
        call.cancel();
        // This ends only once both callbacks were dropped.
        let all: Vec<_> = receiver.iter().collect();
        assert_eq!(all.iter().position(|&what| what == "done"), Some(all.len() - 1));
    }
}

#[test]
fn a_callback_may_wait_for_another_call_but_not_for_its_own() {
    let server = ReplayServer::new(&[]);
    let client = AgentContext::new(&config(&server.url)).unwrap();
    let own = Arc::new(OnceLock::<Call<_>>::new());
    let (inner, stored) = (client.clone(), Arc::clone(&own));
    let call = client.workspaces().then(move |_| (stored.wait().wait().is_err(), inner.workspaces().wait().is_ok()));
    assert_eq!(own.get_or_init(|| call).wait(), Ok(&(true, true)));
    assert!(own.wait().clone().into_future().now_or_never().is_some());
}

#[test]
fn a_panic_in_a_callback_ends_the_call() {
    let mock = Mock::new([Reply::stream(SAMPLE)]);
    let call = mock.client().conversation_streamed("a", "q", None, None, |_, _| panic!("on purpose"));
    assert_eq!(call.wait().unwrap_err().kind(), ErrorKind::Internal);
}

#[test]
fn blocked_callbacks_hold_up_no_other_call() {
    let mock = Mock::new([Reply::stream(SAMPLE)]);
    let gate = Arc::new(OnceLock::<()>::new());
    let block = |_| {
        let gate = Arc::clone(&gate);
        mock.client().conversation_streamed("a", "q", None, None, move |_, _| *gate.wait())
    };
    let blocked: Vec<_> = (0..4).map(block).collect();
    assert!(ask(&config(&mock.url)).result.is_ok());
    gate.set(()).unwrap();
    assert!(blocked.iter().all(|call| call.wait().is_ok()));
}

#[test]
fn a_consumer_that_does_not_pull_stops_its_download() {
    let mock = Mock::new([Reply::stream(start() + &say("x").repeat(20_000) + &done(""))]);
    let stream = mock.client().conversation_events("a", "q", None, None);
    let wakes = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&wakes);
    stream.set_waker(move || _ = counter.fetch_add(1, Ordering::SeqCst));
    std::thread::sleep(Duration::from_millis(300));
    // One for the first batch, and perhaps one for setting the waker.
    assert!(wakes.load(Ordering::SeqCst) <= 2);
    let events =
        std::iter::repeat_with(|| stream.next_event(PATIENCE)).take_while(|next| matches!(next, Next::Event(_)));
    assert_eq!((events.count(), stream.next_event(PATIENCE)), (20_002, Next::End));
}

#[test]
fn a_loop_that_pulls_only_when_woken_gets_everything() {
    let server = ReplayServer::new(&["--pace", "1"]);
    let stream = AgentContext::new(&config(&server.url)).unwrap().conversation_events("a", "q", None, None);
    let (sender, wakes) = mpsc::channel();
    stream.set_waker(move || sender.send(()).unwrap());
    let mut events = 0;
    loop {
        match stream.next_event(Duration::ZERO) {
            Next::Event(_) => events += 1,
            Next::NeedInput => wakes.recv_timeout(PATIENCE).unwrap(),
            last => break assert_eq!((last, events), (Next::End, SAMPLE.matches("\ndata:").count())),
        }
    }
    assert!(stream.ready().now_or_never().is_some());
}

#[test]
fn a_burst_of_events_arrives_though_nothing_follows_it() {
    let burst = &SAMPLE[..SAMPLE.rfind("\ndata:").unwrap()];
    let server = ReplayServer::new(&["--stall-at", &burst.len().to_string()]);
    let stream = AgentContext::new(&config(&server.url)).unwrap().conversation_events("a", "q", None, None);
    for _ in burst.matches("\ndata:") {
        assert!(matches!(stream.next_event(PATIENCE), Next::Event(_)));
    }
    assert_eq!(server.visits(), ["conversations"]);
}

#[test]
fn a_cancelled_stream_is_truncated() {
    let mock = Mock::new([Reply::stream(start()).then_hang()]);
    let stream = mock.client().conversation_events("a", "q", None, None);
    assert!(matches!(stream.next_event(PATIENCE), Next::Event(_)));
    assert_eq!(stream.next_event(Duration::from_millis(10)), Next::NeedInput);
    stream.cancel();
    assert_eq!((stream.next_event(PATIENCE), stream.error().unwrap().kind()), (Next::Truncated, ErrorKind::Cancelled));
}

#[test]
fn a_stream_is_an_iterator_whose_last_item_says_why_it_failed() {
    let words = |body: String| {
        let mock = Mock::new([Reply::stream(body)]);
        let stream =
            AgentContext::new(config(&mock.url).set_recovery(false)).unwrap().conversation_events("a", "q", None, None);
        stream
            .map(|item| item.map_or_else(|error| format!("{:?}", error.kind()), |it| it.event.name().into()))
            .collect::<Vec<_>>()
    };
    assert_eq!(words(start() + "data: {\n\n" + &done("")), ["chat_started", "NotJson", "workflow_finished"]);
    assert_eq!(words(start()), ["chat_started", "Truncated"]);
}

#[test]
fn a_change_of_activity_wakes_a_loop() {
    let mock = Mock::new([Reply::new(429, "retry-after: 50\r\n", "")]);
    let stream = mock.client().conversation_events("a", "q", None, None);
    let (sender, wakes) = mpsc::channel();
    stream.set_waker(move || sender.send(()).unwrap());
    wakes.recv_timeout(PATIENCE).unwrap();
    assert_eq!((stream.activity().0, stream.next_event(Duration::ZERO)), (CallActivity::RateLimited, Next::NeedInput));
}
