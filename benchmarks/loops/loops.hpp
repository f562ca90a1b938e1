#pragma once

#include "loops/host_fields.hpp"

/// One step of each model, written by hand: the peer on a CPU, and the reference for every device. Where a
/// loop calls `std::fma`, it rounds as the model's operators do.
namespace pinion::bench::loops {

// diffusion.cpp
void heat(HostFields& fields);
void varying_heat(HostFields& fields);
void gray_scott(HostFields& fields);
void cahn_hilliard(HostFields& fields);
void conjugate_gradient(HostFields& fields);

// waves.cpp
void wave(HostFields& fields);
void maxwell(HostFields& fields);
void shallow_water(HostFields& fields);

// lattice_boltzmann.cpp
void lattice_boltzmann_2d(HostFields& fields);
void lattice_boltzmann_3d(HostFields& fields);

// images.cpp
void total_variation(HostFields& fields);
void harris(HostFields& fields);
void pyramid(HostFields& fields);

// lenia.cpp
void lenia(HostFields& fields);

}  // namespace pinion::bench::loops
