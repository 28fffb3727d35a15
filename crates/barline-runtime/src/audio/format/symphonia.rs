//! What the codecs from Symphonia share.

use symphonia::core::codecs::audio::{AudioCodecId, AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error as Failure;
use symphonia::core::packet::PacketRef;
use symphonia::core::units::{Duration, Timestamp};

use crate::audio::fault;
use crate::{Error, Result};

/// Makes a decoder that trims nothing: padding is taken off by position, the same way for every codec.
pub(super) fn decoder<D>(
    new: fn(&AudioCodecParameters, &AudioDecoderOptions) -> Result<D, Failure>,
    codec: AudioCodecId,
    headers: &[u8],
) -> Result<D> {
    let mut parameters = AudioCodecParameters::new();
    parameters.for_codec(codec).with_extra_data(headers.into());
    new(&parameters, &AudioDecoderOptions::default().gapless(false)).map_err(error)
}

/// Replaces `block` with a packet's frames, interleaved in the order of WAV's speakers.
pub(super) fn decode(decoder: &mut dyn AudioDecoder, packet: &[u8], block: &mut Vec<f32>) -> Result<()> {
    let audio = decoder.decode_ref(&PacketRef::new(0, Timestamp::ZERO, Duration::ZERO, packet)).map_err(error)?;
    audio.copy_to_vec_interleaved(block);
    Ok(())
}

fn error(failure: Failure) -> Error {
    match failure {
        // A bit reader that runs off the end of a packet says so with an I/O error of this kind.
        Failure::IoError(cause) if cause.kind() != std::io::ErrorKind::Other => fault::io(cause),
        other => fault::damaged(other),
    }
}
