// Continues a prompt, with a language model in four parts that share one arena and thread pool.
#include "chunk1.h"
#include "chunk2.h"
#include "embeddings.h"
#include "head.h"
#include "milrt_pool.h"

#include <algorithm>
#include <array>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>

namespace
{

constexpr int threads = 2;
constexpr size_t context_tokens = 128;
constexpr size_t prefill_tokens = 16;
constexpr size_t width = 64;
constexpr size_t vocabulary = 128;

void check(milrt_status status)
{
    if (status != MILRT_OK) {
        throw std::runtime_error(milrt_status_string(status));
    }
}

class Storyteller
{
  public:
    // Reads the next `count` characters: 1, or `prefill_tokens`.
    void read(const char *text, size_t count)
    {
        const bool one = count == 1;
        std::array<int32_t, prefill_tokens> tokens{};
        std::copy_n(text, count, tokens.begin());
        check((one ? embeddings_infer : embeddings_prefill)(with(embeddings_weights), tokens.data(),
                                                            &position, hidden));
        check((one ? chunk1_infer : chunk1_prefill)(with(chunk1_weights), caches[0].keys,
                                                    caches[0].values, hidden, &position, between));
        check((one ? chunk2_infer : chunk2_prefill)(with(chunk2_weights), caches[1].keys,
                                                    caches[1].values, between, &position, hidden));
        position += static_cast<int32_t>(count);
    }

    // The likeliest character to follow `last`.
    char predict(char last)
    {
        read(&last, 1);
        std::array<float, vocabulary> logits{};
        check(head_main(with(head_weights), hidden, logits.data()));
        return static_cast<char>(std::max_element(logits.begin(), logits.end()) - logits.begin());
    }

  private:
    struct Cache {
        milrt_f16 keys[context_tokens * width];
        milrt_f16 values[context_tokens * width];
    };

    const milrt_context *with(const void *weights)
    {
        context.weights = weights;
        context.arena = arena;
        context.arena_bytes = sizeof arena;
        context.threads = threads;
        context.parallel_for = pool ? milrt_pool_parallel_for : nullptr;
        context.pool = pool.get();
        return &context;
    }

    alignas(HEAD_ALIGNMENT) char arena[std::max<size_t>(
        {EMBEDDINGS_ARENA_BYTES(threads), CHUNK1_ARENA_BYTES(threads), CHUNK2_ARENA_BYTES(threads),
         HEAD_ARENA_BYTES(threads)})];
    std::unique_ptr<milrt_thread_pool, void (*)(milrt_thread_pool *)> pool{
        milrt_pool_create(threads), milrt_pool_destroy};
    milrt_context context{};
    Cache caches[2]{};
    milrt_f16 hidden[prefill_tokens * width];
    milrt_f16 between[prefill_tokens * width];
    int32_t position = 0;
};

std::string tell(std::string text)
{
    const auto is_ascii = [](unsigned char c) { return c < vocabulary; };
    if (text.empty() || text.size() >= context_tokens ||
        !std::all_of(text.begin(), text.end(), is_ascii)) {
        throw std::runtime_error("the prompt must be 1 to 127 ASCII characters");
    }
    const auto teller = std::make_unique<Storyteller>();
    for (size_t done = 0; done + 1 < text.size();) {
        const size_t count = done + prefill_tokens < text.size() ? prefill_tokens : 1;
        teller->read(&text[done], count);
        done += count;
    }
    while (text.size() < context_tokens) {
        text += teller->predict(text.back());
    }
    return text;
}

} // namespace

int main(int argc, char **argv)
{
    try {
        std::cout << tell(argc > 1 ? argv[1] : "The keeper of the lighthouse") << '\n';
    } catch (const std::exception &error) {
        std::cerr << "tell: " << error.what() << '\n';
        return 1;
    }
    return 0;
}
