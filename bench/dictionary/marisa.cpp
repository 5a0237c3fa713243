// Times marisa-trie. Arguments: a file of sorted keys, a file of the same keys shuffled, the number of tries, and how
// many keys to look up. Prints one JSON object, with times in nanoseconds a key.
#include <marisa.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <string>
#include <vector>

static std::vector<std::string> readLines(const char *path) {
  std::ifstream file(path);
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

// The median of as many runs as fit in a third of a second.
template <class Run> static double timePerKey(size_t keys, Run run) {
  std::vector<double> times;
  for (double total = 0; total < 3e8; total += times.back()) {
    auto start = std::chrono::steady_clock::now();
    run();
    times.push_back(std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2] / keys;
}

int main(int, char **arguments) {
  auto sorted = readLines(arguments[1]), shuffled = readLines(arguments[2]);
  size_t probes = std::stoul(arguments[4]), found = 0, keyBytes = 0;
  marisa::Trie trie;
  auto timeBuild = [&](const std::vector<std::string> &keys) {
    return timePerKey(keys.size(), [&] {
      marisa::Keyset keyset;
      for (auto &key : keys) keyset.push_back(key.data(), key.size());
      trie.build(keyset, std::stoi(arguments[3]));
    });
  };
  double fromSorted = timeBuild(sorted), fromShuffled = timeBuild(shuffled);
  marisa::Agent agent;
  std::vector<size_t> ids(probes);
  double idOf = timePerKey(probes, [&] {
    found = 0;
    for (size_t i = 0; i < probes; i++) {
      agent.set_query(shuffled[i].data(), shuffled[i].size());
      found += trie.lookup(agent);
      ids[i] = agent.key().id();
    }
  });
  double at = timePerKey(probes, [&] {
    keyBytes = 0;
    for (size_t id : ids) {
      agent.set_query(id);
      trie.reverse_lookup(agent);
      keyBytes += agent.key().length();
    }
  });
  std::printf(R"({"bytes":%zu,"fromSorted":%f,"fromShuffled":%f,"idOf":%f,"at":%f,"answer":[%zu,%zu,%zu]})",
              trie.io_size(), fromSorted, fromShuffled, idOf, at, trie.num_keys(), found, keyBytes);
}
