// Usage: resume_checkpoint FILE STEPS
// A program that has never seen a graph's code: it continues a checkpoint and saves it back.

#include <cstdio>
#include <pinion/checkpoint.hpp>
#include <string>

int main(int argc, char** argv) try {
  if (argc != 3) return 2;
  pinion::Machine machine = pinion::restore(argv[1]);
  machine.step(std::stoi(argv[2]));
  pinion::save(machine, argv[1]);
  return 0;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
