// A user's program. It touches every library that Pinion links: OpenCL, fmt, xxHash and libpng.

#include <iostream>
#include <pinion/pinion.hpp>

int main() try {
  pinion::Graph g;
  const pinion::Field u = g.state("u", {2, 3}, 1);
  u.next(2 * u);
  g.probe("total", field_reduce_sum(u));

  pinion::Machine machine = compile(g);
  machine.step(3);
  save(machine, "run.pinion");

  pinion::Machine later = pinion::restore("run.pinion");
  later.step(2);
  write_png("u.png", later.read("u"));
  std::cout << "step " << later.steps() << ", total " << later.read("total").at(0) << "\n";
} catch (const pinion::Error& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
