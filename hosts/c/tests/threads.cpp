// The header as C++ and the static library, with an audio thread and two game threads on one conductor.

#include "support.h"

#include <atomic>
#include <iostream>
#include <memory>
#include <thread>
#include <vector>

int main() {
    BarlineScore *score;
    OK(barline_score_open("score.toml", &score));
    const BarlineSettings settings{};
    const Music music = start_loaded(score, &settings);
    const std::unique_ptr<BarlineConductor, decltype(&barline_conductor_free)> conductor(music.conductor,
                                                                                         barline_conductor_free);
    const std::unique_ptr<BarlineRenderer, decltype(&barline_renderer_free)> renderer(music.renderer,
                                                                                      barline_renderer_free);
    ask_for_script(conductor.get());

    std::atomic<bool> is_rendered(false);
    std::atomic<int> outcomes(0);
    const auto game = [&] {
        for (bool is_last = false; !is_last; std::this_thread::yield()) {
            is_last = is_rendered;
            BarlinePlayhead playhead;
            OK(barline_playhead(conductor.get(), nullptr, BARLINE_NOW, &playhead, sizeof playhead));
            for (BarlineEvent event; barline_poll(conductor.get(), &event, sizeof event) == BARLINE_OK;) {
                outcomes += event.is_outcome;
            }
        }
    };
    std::thread one(game), other(game);

    std::vector<float> samples(2 * FIXTURE_FRAMES);
    for (size_t frame = 0; frame < FIXTURE_FRAMES; frame += 75) {
        OK(barline_render(renderer.get(), &samples[2 * frame], 75, 2));
    }
    is_rendered = true;
    one.join();
    other.join();

    CHECK(is_expected(samples.data()));
    CHECK(outcomes == 5);
    std::cout << "C++: passed\n";
}
