// Plays a score inside SDL 2's audio callback, until the music stops.
//
//   cc sdl.c $(pkg-config --cflags --libs barline sdl2) -o sdl
//   ./sdl score.toml 96000 "go combat" 480000 stop

#include <SDL.h>
#include <barline.h>
#include <stdio.h>
#include <stdlib.h>

static void check(bool is_well, const char *(*why)(void)) {
    if (!is_well) {
        fprintf(stderr, "%s\n", why());
        exit(1);
    }
}

// SDL's audio thread. This is all that it does.
static void SDLCALL fill(void *renderer, Uint8 *bytes, int count) {
    barline_render(renderer, (void *)bytes, (size_t)count / (2 * sizeof(float)), 2);
}

int main(int argc, char **argv) {
    if (argc < 2 || argc % 2 != 0) {
        fprintf(stderr, "usage: sdl SCORE [FRAME REQUEST]...\n");
        return 2;
    }
    BarlineScore *score;
    BarlineConductor *music;
    BarlineRenderer *renderer;
    BarlineSettings settings = {.rate = 48000};
    check(barline_score_open(argv[1], &score) == BARLINE_OK, barline_error_message);
    check(barline_start(score, &settings, sizeof settings, &music, &renderer) == BARLINE_OK, barline_error_message);
    barline_score_free(score);
    check(barline_wait_until_loaded(music, NULL) == BARLINE_OK, barline_error_message);
    for (int at = 2; at < argc; at += 2) {
        int64_t frame = strtoll(argv[at], NULL, 10);
        check(barline_ask_at(music, frame, argv[at + 1], NULL) == BARLINE_OK, barline_error_message);
    }

    SDL_AudioSpec given, wanted = {.freq = 48000, .format = AUDIO_F32SYS, .channels = 2, .samples = 1024};
    wanted.callback = fill;
    wanted.userdata = renderer;
    check(SDL_Init(SDL_INIT_AUDIO) == 0, SDL_GetError);
    SDL_AudioDeviceID device = SDL_OpenAudioDevice(NULL, 0, &wanted, &given, SDL_AUDIO_ALLOW_FREQUENCY_CHANGE);
    check(device != 0, SDL_GetError);
    check(barline_renderer_set_output_rate(renderer, (uint32_t)given.freq) == BARLINE_OK, barline_error_message);
    barline_renderer_set_latency(renderer, given.samples);
    SDL_PauseAudioDevice(device, 0);

    // The game's loop.
    for (bool is_over = false; !is_over && !SDL_QuitRequested(); SDL_Delay(16)) {
        BarlineEvent event;
        while (barline_poll(music, &event, sizeof event) == BARLINE_OK) {
            if (event.kind == BARLINE_EVENT_BAR) {
                printf("%s, bar %d\n", event.name, event.bar);
            }
            is_over |= event.kind == BARLINE_EVENT_ENTERED && event.subject == BARLINE_SUBJECT_STOP;
        }
    }

    // The callback must stop before its renderer goes.
    SDL_CloseAudioDevice(device);
    barline_renderer_free(renderer);
    barline_conductor_free(music);
    SDL_Quit();
    return 0;
}
