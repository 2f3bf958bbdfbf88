//! Keyboards and pastes. No Windows console is used: the events are those that crossterm's
//! source makes of that console's records.

use std::convert::identity;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::keys::Key::{Char, Ctrl, Named};
use super::keys::{Group, Keymap, bind};
use super::pointer::Pointer;
use super::releases::HeldKeys;
use super::testing::{SIZES, Script};
use super::text_box::TextBox;
use super::{Flow, Screen};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Action {
    Open,
    Close,
    One,
    Serious,
    Panic,
}

const CLOSED: Group<Action> = Group {
    title: "",
    bindings: &[bind(
        &[(Char('f'), Action::Open), (Char('1'), Action::One), (Char('!'), Action::Panic)],
        "",
        "",
    )],
};

const OPEN: Group<Action> = Group {
    title: "",
    bindings: &[bind(
        &[(Named(KeyCode::Enter), Action::Close), (Ctrl('s'), Action::Serious)],
        "",
        "",
    )],
};

/// A screen with one text box, which remembers what it was asked.
#[derive(Default)]
struct Recorder {
    actions: Vec<Action>,
    text_box: Option<TextBox>,
    text: String,
}

impl Screen for Recorder {
    type Action = Action;

    fn help() -> String {
        String::new()
    }

    fn keys(&self) -> Keymap<Action> {
        Keymap::of(if self.text_box.is_some() { &OPEN } else { &CLOSED }, identity)
    }

    fn act(&mut self, action: Action) -> Flow {
        self.actions.push(action);
        match action {
            Action::Open => self.text_box = Some(TextBox::new("", "Say something")),
            Action::Close => self.text_box = None,
            Action::One | Action::Serious => {}
            Action::Panic => panic!("a fault in the screen"),
        }
        Flow::Stay
    }

    fn point(&mut self, _: Pointer) {}

    fn text_box(&mut self) -> Option<&mut TextBox> {
        self.text_box.as_mut()
    }

    fn typed(&mut self) {
        self.text = self.text_box.as_ref().unwrap().text();
    }

    fn fit(&mut self, _: Rect) {}

    fn draw(&self, buffer: &mut Buffer) {
        if let Some(text_box) = &self.text_box {
            text_box.draw(Rect::new(10, 5, 20, 3), buffer);
        }
    }

    fn tick(&mut self) -> bool {
        false
    }
}

fn record(script: impl FnOnce(&mut Script<Recorder>)) -> (Vec<Action>, String) {
    let mut screen = Recorder::default();
    script(&mut Script::new(&mut screen, SIZES[0], |_| {}));
    (screen.actions, screen.text)
}

fn key(character: char, modifiers: KeyModifiers, kind: KeyEventKind) -> Event {
    Event::Key(KeyEvent::new_with_kind(KeyCode::Char(character), modifiers, kind))
}

/// What is typed by presses (`+x`) and releases (`-x`), as Windows reports them.
fn typed_on_windows(events: &str) -> String {
    let mut held = HeldKeys::default();
    let (_, text) = record(|script| {
        script.press("f");
        for event in events.split(' ') {
            let kind =
                if event.starts_with('+') { KeyEventKind::Press } else { KeyEventKind::Release };
            let event = key(event.chars().nth(1).unwrap(), KeyModifiers::NONE, kind);
            if let Some(event) = held.translate(event) {
                script.app.handle(event);
            }
        }
    });
    text
}

#[test]
fn a_burst_of_lines_in_a_text_box_is_text() {
    for paste in ["one\ntwo\n1\tfour\n", "\n1f", "cell\t1"] {
        let recorded = record(|script| _ = script.press("f").burst(paste));
        assert_eq!(recorded, (vec![Action::Open], paste.to_owned()));
    }
}

#[test]
fn typing_that_arrives_at_once_is_still_keys() {
    let recorded = record(|script| _ = script.press("f").burst("one\n").burst("ftwo\n1"));
    let (open, close) = (Action::Open, Action::Close);
    assert_eq!(recorded, (vec![open, close, open, close, Action::One], "two".to_owned()));
}

#[test]
fn the_terminals_cursor_is_at_the_caret_and_hidden_otherwise() {
    record(|script| {
        assert_eq!(script.caret(), None);
        assert_eq!(script.press("f").caret(), Some(Position::new(10, 5)));
        assert_eq!(script.press("答案a").caret(), Some(Position::new(15, 5)));
        assert_eq!(script.press("←←").caret(), Some(Position::new(12, 5)));
        assert_eq!(script.press("→→ and a second row").caret(), Some(Position::new(13, 6)));
        assert_eq!(script.press("\n").caret(), None);
    });
}

#[test]
fn commands_work_in_other_layouts_and_text_stays_as_typed() {
    let recorded = record(|script| _ = script.press("１аа１F"));
    assert_eq!(recorded, (vec![Action::One, Action::Open], "а１F".to_owned()));
    assert_eq!(record(|script| _ = script.press("F")).0, [Action::Open]);
}

#[test]
fn a_letter_with_no_known_key_gets_a_hint_until_the_next_key() {
    record(|script| {
        script.press("ก").shows("keyboard layout");
        assert!(!script.press("1").text().contains("keyboard layout"));
    });
}

#[test]
fn a_direction_mark_can_be_typed() {
    assert_eq!(record(|script| _ = script.press("fש\u{200f}")).1, "ש\u{200f}");
}

#[test]
fn control_keys_work_with_caps_lock_and_in_other_layouts_and_alt_gr_types() {
    let recorded = record(|script| {
        script.press("f");
        for character in ['s', 'S', 'ы', 'Ы'] {
            script.app.handle(key(character, KeyModifiers::CONTROL, KeyEventKind::Press));
        }
        let alt_gr = KeyModifiers::CONTROL | KeyModifiers::ALT;
        script.app.handle(key('ś', alt_gr, KeyEventKind::Press));
    });
    assert_eq!(recorded.0[1..], [Action::Serious; 4]);
    assert_eq!(recorded.1, "ś");
}

#[test]
fn an_alt_code_is_typed_and_no_other_release_is() {
    assert_eq!(typed_on_windows("+c -c +a +f -a -f -é"), "café");
    assert_eq!(typed_on_windows("+a +a +a -a -@"), "aaa@");
    assert_eq!(typed_on_windows("+É -é +2 -é"), "É2");
    assert_eq!(typed_on_windows("-´ +é -e"), "é");
    assert_eq!(typed_on_windows("+🦀 -é"), "🦀é");
}

/// The test runs itself again in a pseudo-terminal, where it shows a screen that panics.
#[cfg(unix)]
#[test]
fn a_panic_gives_the_terminal_back_before_its_message() {
    use std::io::{Read, Write};

    use portable_pty::{CommandBuilder, PtySize, native_pty_system};

    const IS_INNER_RUN: &str = "BLINDPAIR_TEST_PANIC";
    if std::env::var_os(IS_INNER_RUN).is_some() {
        super::run(&mut Recorder::default()).unwrap();
        return;
    }
    let pty = native_pty_system().openpty(PtySize::default()).unwrap();
    let modes_before = pty.master.get_termios();
    let mut command = CommandBuilder::new(std::env::current_exe().unwrap());
    command.args(["--nocapture", "a_panic_gives_the_terminal_back"]);
    command.env(IS_INNER_RUN, "1");
    command.env("RUST_BACKTRACE", "0");
    let mut child = pty.slave.spawn_command(command).unwrap();
    let (mut output, mut keys) =
        (pty.master.try_clone_reader().unwrap(), pty.master.take_writer().unwrap());
    let mut terminal = vt100::Parser::default();
    let mut read_until = |text: &str| {
        let mut chunk = [0; 4096];
        while !terminal.screen().contents().contains(text) {
            let length = output.read(&mut chunk).unwrap();
            assert!(length > 0, "never shown: {text}\n{}", terminal.screen().contents());
            terminal.process(&chunk[..length]);
        }
        terminal.screen().clone()
    };
    drop(pty.slave);

    assert!(read_until("q quit").alternate_screen());
    assert_ne!(pty.master.get_termios(), modes_before);
    keys.write_all(b"!").unwrap();
    let screen = read_until("a fault in the screen");
    assert!(!screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste());
    assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
    assert_eq!(pty.master.get_termios(), modes_before);
    read_until("test result");
    assert!(!child.wait().unwrap().success());
}
