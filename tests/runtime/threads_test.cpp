#include <algorithm>
#include <future>
#include <random>

#include "runtime/fixtures.hpp"

using namespace clvox;
using namespace clvox::test;

namespace {

constexpr int thread_count = 8;
constexpr std::size_t word_count = 1500;

/// A buffer, and what a serial run on the host has made of it.
struct Tracked {
  Buffer buffer;
  Words expected;
};

struct Machine {
  explicit Machine(const ContextOptions& options) : context(options) {}

  Context context;
  Arithmetic run{context};
  std::vector<Queue> queues{context.queue(), Queue(context), Queue(context), Queue(context)};
};

// One random operation, on the device and on the host. False if it read something wrong.
bool step(const Machine& machine, const Tracked& source, Tracked& target, std::mt19937& random) {
  const Queue& queue = machine.queues[random() % machine.queues.size()];
  const auto number = static_cast<cl_uint>(random());
  Words& expected = target.expected;
  switch (random() % 12) {
    case 0:
      machine.run.fill(target.buffer, number, queue);
      expected = ramp(word_count, number);
      break;
    case 1:
      machine.run.add(source.buffer, target.buffer, number, queue);
      for (std::size_t i = 0; i < word_count; ++i) expected[i] = source.expected[i] + number;
      break;
    case 2:
      target.buffer.copy_from(source.buffer, queue);
      expected = source.expected;
      break;
    case 3: target.buffer.write<cl_uint>()[number % word_count] = expected[number % word_count] = number; break;
    case 4: source.buffer.download(queue); break;
    case 5: source.buffer.upload(queue); break;
    case 6: return words_of(source.buffer) == source.expected;
    case 7: {  // The old block goes to the pool while it is still being read, for any thread to take.
      const auto host = number % 2 == 0 ? HostMemory::ordinary : HostMemory::pinned;
      const Buffer fresh = machine.context.buffers().allocate(target.buffer.bytes(), host);
      machine.run.add(target.buffer, fresh, 0, queue);
      target.buffer = fresh;
      if (number % 16 == 0) machine.context.buffers().trim();
      break;
    }
    default:
      machine.run.mix(source.buffer, target.buffer, queue);
      for (std::size_t i = 0; i < word_count; ++i) expected[i] = 3 * expected[i] + source.expected[i];
  }
  return true;
}

template <class Work>
int sum_over_threads(const Work& work) {
  std::vector<std::future<int>> threads;
  threads.reserve(thread_count);
  for (int i = 0; i < thread_count; ++i) threads.push_back(std::async(std::launch::async, work, i));
  int sum = 0;
  for (auto& thread : threads) sum += thread.get();
  return sum;
}

}  // namespace

TEST_CASE("a random program over 4 queues and 8 threads equals its serial result") {
  for (const auto& options : both_modes()) {
    for (unsigned seed = 1; seed <= (full_run() ? 20U : 2U); ++seed) {
      CAPTURE(options.zero_copy);
      CAPTURE(seed);
      const Machine machine(options);
      // Each thread writes buffers of its own, and all read this one, so that the result has no race in it.
      const Tracked common{buffer_of(machine.context, ramp(word_count, seed)), ramp(word_count, seed)};
      const int wrong = sum_over_threads([&](int thread) {
        std::mt19937 random(seed * thread_count + thread);
        std::vector<Tracked> own;
        own.reserve(4);
        for (cl_uint i = 0; i < 4; ++i) own.push_back({machine.run.filled(word_count, i), ramp(word_count, i)});
        int mistakes = 0;
        for (int i = 0; i < 300; ++i) {
          const std::size_t from = random() % (own.size() + 1);
          Tracked& target = own[random() % own.size()];
          mistakes += step(machine, from < own.size() ? own[from] : common, target, random) ? 0 : 1;
        }
        for (const Tracked& one : own) mistakes += words_of(one.buffer) == one.expected ? 0 : 1;
        return mistakes;
      });
      CHECK(wrong == 0);
    }
  }
}

TEST_CASE("threads that update the same buffers from 4 queues lose no update") {
  for (const auto& options : both_modes()) {
    const Machine machine(options);
    const std::vector<Buffer> buffers{buffer_of(machine.context, ramp(word_count)), machine.run.filled(word_count)};
    const Buffer scratch = machine.run.filled(word_count);
    const int total = sum_over_threads([&](int thread) {
      std::mt19937 random(thread);
      int added = 0;
      for (int i = 0; i < 100; ++i) {
        const auto amount = static_cast<cl_uint>(random() % 100);
        for (const Buffer& buffer : buffers) {
          machine.run.add(buffer, buffer, amount, machine.queues[random() % 4]);
          machine.run.mix(buffer, scratch, machine.queues[random() % 4]);
        }
        added += static_cast<int>(amount);
      }
      return added;
    });
    for (const Buffer& buffer : buffers) CHECK(words_of(buffer) == ramp(word_count, total));
  }
}

TEST_CASE("threads that want the same kernels at once build them once") {
  const Context context;
  const Spy spy;
  CHECK(sum_over_threads([&](int i) { return words_of(Arithmetic(context).filled(9, i)) == ramp(9, i) ? 1 : 0; }) == 8);
  CHECK(spy.calls("clCreateProgramWithSource") + spy.calls("clCreateProgramWithBinary") == 1);
}

TEST_CASE("threads may each make and use a context") {
  CHECK(sum_over_threads([](int i) { return words_of(Arithmetic(Context()).filled(9, i)) == ramp(9, i) ? 1 : 0; }) ==
        8);
}
