//! A sound server and a terminal that belong to one test, and a way to run the command beside them.

use std::fs::{self, File};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::takes::{Frames, raw_frames, words};
use crate::workshop::Workshop;

pub const BARLINE: &str = env!("CARGO_BIN_EXE_barline");

/// A command in the workshop that finds the workshop's sound server, and no other sound system.
pub fn private(shop: &Workshop, program: &str) -> Command {
    let mut command = Command::new(program);
    for name in ["HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "PULSE_RUNTIME_PATH", "PULSE_STATE_PATH"] {
        command.env(name, shop.path(""));
    }
    command.env("PULSE_SERVER", format!("unix:{}", shop.path("socket").display()));
    command.envs([("ALSA_CONFIG_PATH", "/dev/null"), ("DBUS_SESSION_BUS_ADDRESS", "disabled:")]);
    command.envs([("JACK_DEFAULT_SERVER", "barline-tests"), ("JACK_NO_START_SERVER", "1"), ("LC_ALL", "C.UTF-8")]);
    command.current_dir(shop.path("")).stdin(Stdio::null());
    command
}

/// The exit code, and all that the command printed.
pub fn run(shop: &Workshop, arguments: &str) -> (i32, String) {
    let output = private(shop, BARLINE).args(words(arguments)).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

/// Waits until a check gives `Ok`. Its last `Err` says what it saw instead.
#[track_caller]
pub fn wait<T>(mut check: impl FnMut() -> Result<T, String>) -> T {
    let start = Instant::now();
    loop {
        match check() {
            Ok(found) => return found,
            Err(seen) => assert!(start.elapsed() < Duration::from_secs(60), "gave up waiting:\n{seen}"),
        }
        std::thread::sleep(Duration::from_millis(50));
    }
}

pub fn signal(name: &str, process: impl std::fmt::Display) {
    assert!(Command::new("sh").args(["-c", &format!("kill -s {name} {process}")]).status().unwrap().success());
}

fn is_installed(program: &str, flag: &str) -> bool {
    let is_there = Command::new(program).arg(flag).output().is_ok();
    if !is_there {
        eprintln!("skipped: there is no {program}");
    }
    is_there
}

/// A process that ends with the test.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// PulseAudio with one sink, "Speakers", which takes stereo floats at 48 kHz.
pub fn sound_server(shop: &Workshop) -> Option<Running> {
    ["pulseaudio", "parec", "pactl"].iter().all(|program| is_installed(program, "--version")).then_some(())?;
    let socket = format!("module-native-protocol-unix auth-anonymous=1 socket={}", shop.path("socket").display());
    let sink = "module-null-sink sink_name=t format=float32le rate=48000 channels=2 norewinds=1 \
                sink_properties=device.description=Speakers";
    let flags = words("-n --exit-idle-time=-1 --use-pid-file=no --realtime=no --high-priority=no --disable-shm=yes");
    let mut command = private(shop, "pulseaudio");
    let server = Running(command.args(flags).args(["-L", sink, "-L", &socket]).stderr(Stdio::null()).spawn().unwrap());
    wait(|| {
        let output = private(shop, "pactl").arg("info").output().unwrap();
        output.status.success().then_some(()).ok_or(format!("{output:?}"))
    });
    Some(server)
}

/// All that reaches the sink while something is done.
pub fn capture(shop: &Workshop, deed: impl FnOnce()) -> Frames {
    let path = shop.path("capture.raw");
    let flags = words("-d t.monitor --raw --format=float32le --rate=48000 --channels=2 --latency-msec=200");
    let _recorder = Running(private(shop, "parec").args(flags).stdout(File::create(&path).unwrap()).spawn().unwrap());
    let bytes = || fs::metadata(&path).unwrap().len();
    let wait_for = |least: u64| wait(|| (bytes() >= least).then_some(()).ok_or("the capture stands still".into()));
    wait_for(1);
    deed();
    wait_for(bytes() + 8 * 24_000);
    raw_frames(&fs::read(&path).unwrap())
}

/// A shell in tmux, 100 columns by 30 rows.
pub struct Terminal<'a>(&'a Workshop);

impl Terminal<'_> {
    pub fn open(shop: &Workshop) -> Option<Terminal<'_>> {
        let terminal = is_installed("tmux", "-V").then(|| Terminal(shop))?;
        terminal.tmux(&words("-f /dev/null new-session -d -x 100 -y 30 sh"));
        Some(terminal)
    }

    pub fn tmux(&self, arguments: &[&str]) -> String {
        let output = private(self.0, "tmux").args(["-u", "-S", "tmux"]).args(arguments).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    }

    /// Starts the command, with its process's number in the file `pid`. Its exit code is printed after it.
    pub fn start(&self, arguments: &str) {
        self.0.write("start.sh", &format!("echo $$ > pid; exec '{BARLINE}' {arguments}"));
        self.press(&["clear; trap : INT; sh start.sh; echo \"exit code $?\"", "Enter"]);
    }

    pub fn press(&self, keys: &[&str]) {
        self.tmux(&[&["send-keys"], keys].concat());
    }

    /// The screen, once it has this text on it.
    #[track_caller]
    pub fn see(&self, text: &str) -> String {
        wait(|| {
            let screen = self.tmux(&["capture-pane", "-p"]);
            if screen.contains(text) { Ok(screen) } else { Err(screen) }
        })
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}
