//! Plays on a sound device, for a host with no audio callback of its own.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::sync::{Mutex, PoisonError};

use crate::arguments::{Text, clear, need, owned_lines, read};
use crate::conductor::Conductor;
use crate::score::Score;
use crate::start::{LoaderThreads, Settings, start};
use crate::status::{Status, call, free};
use system::{Device, Playing};

/// A score playing on a sound device.
pub struct Output {
    playing: Mutex<Playing>,
    _threads: LoaderThreads,
}

impl Output {
    pub fn suspend(&self) {
        self.playing.lock().unwrap_or_else(PoisonError::into_inner).suspend();
    }

    pub fn wake(&self) -> barline::Result<()> {
        self.playing.lock().unwrap_or_else(PoisonError::into_inner).wake()
    }
}

/// Starts a score on a sound device, and gives a conductor for the game. `device` is a name or a part of one, or NULL
/// for the system's default. `block` is the frames in a block, or 0 for 1,024. `settings` may be NULL. If the device is
/// lost, the music holds its position until one is open again.
/// Thread: game. It waits for the device, and until the music that plays first is ready.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn barline_start_on_device(
    score: Option<&Score>,
    settings: *const Settings,
    size: usize,
    device: Text,
    block: u32,
    conductor: Option<&mut MaybeUninit<Option<Box<Conductor>>>>,
    output: Option<&mut MaybeUninit<Option<Box<Output>>>>,
) -> Status {
    let (conductor, output) = (clear(conductor), clear(output));
    call(|| {
        let (conductor, output, score) =
            (need(conductor, "conductor")?, need(output, "output")?, need(score, "score")?);
        // SAFETY: the caller passes the struct's size.
        let settings = unsafe { read(settings, size) }?.unwrap_or_default();
        let device = Device::new(device.optional("device")?, block)?;
        let rate = if settings.rate == 0 { device.rate()? } else { settings.rate };
        let (game, audio, threads) = start(score, &settings, rate)?;
        *output = Some(Box::new(Output { playing: device.play(audio)?.into(), _threads: threads }));
        *conductor = Some(Box::new(game));
        Ok(())
    })
}

/// Gives the names of the sound devices, one a line. Free them with barline_text_free.
/// Thread: game. It waits for the sound system.
#[unsafe(no_mangle)]
pub extern "C" fn barline_devices(names: Option<&mut MaybeUninit<*mut c_char>>) -> Status {
    call(|| {
        let names = need(clear(names), "names")?;
        *names = owned_lines(Device::names()?);
        Ok(())
    })
}

/// Ends the sound, and frees an output. Each open ticket gets the outcome BARLINE_EVENT_DROPPED.
/// Thread: game. It waits for the device to close, and for the loader's threads to finish a read and end.
#[unsafe(no_mangle)]
pub extern "C" fn barline_output_free(output: Option<Box<Output>>) {
    free(output);
}

/// cbindgen:ignore
#[cfg(feature = "device")]
mod system {
    pub use barline::Output as Playing;
    use barline::{OutputOptions, Renderer, Result};

    pub struct Device(OutputOptions);

    impl Device {
        pub fn names() -> Result<Vec<String>> {
            Ok(Playing::devices()?.into_iter().map(|device| device.name).collect())
        }

        pub fn new(name: Option<&str>, block: u32) -> Result<Device> {
            let options = name.into_iter().fold(OutputOptions::new(), OutputOptions::device);
            Ok(Device(if block == 0 { options } else { options.block(block) }))
        }

        pub fn rate(&self) -> Result<u32> {
            self.0.device_rate()
        }

        pub fn play(&self, renderer: Renderer) -> Result<Playing> {
            Playing::open_with(renderer, &self.0)
        }
    }
}

/// Every build has the same symbols, so that one header and one .NET library fit them all.
/// cbindgen:ignore
#[cfg(not(feature = "device"))]
mod system {
    use barline::{Error, ErrorKind, Renderer, Result};

    pub enum Device {}
    pub struct Playing;

    impl Playing {
        pub fn suspend(&mut self) {}

        pub fn wake(&mut self) -> Result<()> {
            absent()
        }
    }

    fn absent<T>() -> Result<T> {
        Err(Error::new(ErrorKind::Unsupported, "this build of Barline has no `device` feature"))
    }

    impl Device {
        pub fn names() -> Result<Vec<String>> {
            absent()
        }

        pub fn new(_name: Option<&str>, _block: u32) -> Result<Device> {
            absent()
        }

        pub fn rate(&self) -> Result<u32> {
            match *self {}
        }

        pub fn play(&self, _renderer: Renderer) -> Result<Playing> {
            match *self {}
        }
    }
}
