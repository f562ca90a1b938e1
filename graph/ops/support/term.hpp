#pragma once

#include <concepts>

#include "ir/builder.hpp"

namespace pinion::ops {

using ir::Op;
using ir::Scalar;
using ir::Value;
using ir::Values;

/// A value in an operator's body, with the usual signs. A plain number beside it takes its type.
struct Term {
  ir::Builder* builder;
  Value value;

  Scalar type() const { return (*builder)[value].type; }
  Term like(double number) const { return {builder, builder->literal(type(), number)}; }
  Term like(const Term& other) const { return other; }
  Term as(Scalar scalar) const { return {builder, builder->cast(value, scalar)}; }
  Term apply(Op op) const { return {builder, builder->apply(op, {value})}; }
  Term operator-() const { return apply(Op::Negate); }
};

template <class A, class B>
concept EitherIsTerm = std::same_as<A, Term> || std::same_as<B, Term>;

template <class A, class B>
  requires EitherIsTerm<A, B>
Term term_among(const A& a, const B& b) {
  if constexpr (std::same_as<A, Term>) {
    return a;
  } else {
    return b;
  }
}

template <class A, EitherIsTerm<A> B>
Term apply(Op op, const A& a, const B& b) {
  const Term model = term_among(a, b);
  return {model.builder, model.builder->apply(op, {model.like(a).value, model.like(b).value})};
}

// clang-format off
template <class A, EitherIsTerm<A> B> Term operator+(const A& a, const B& b) { return apply(Op::Add, a, b); }
template <class A, EitherIsTerm<A> B> Term operator-(const A& a, const B& b) { return apply(Op::Subtract, a, b); }
template <class A, EitherIsTerm<A> B> Term operator*(const A& a, const B& b) { return apply(Op::Multiply, a, b); }
template <class A, EitherIsTerm<A> B> Term operator/(const A& a, const B& b) { return apply(Op::Divide, a, b); }
template <class A, EitherIsTerm<A> B> Term operator&(const A& a, const B& b) { return apply(Op::And, a, b); }
template <class A, EitherIsTerm<A> B> Term operator^(const A& a, const B& b) { return apply(Op::Xor, a, b); }
template <class A, EitherIsTerm<A> B> Term operator<<(const A& a, const B& b) { return apply(Op::ShiftLeft, a, b); }
template <class A, EitherIsTerm<A> B> Term operator>>(const A& a, const B& b) { return apply(Op::ShiftRight, a, b); }
template <class A, EitherIsTerm<A> B> Term operator<(const A& a, const B& b) { return apply(Op::Less, a, b); }
template <class A, EitherIsTerm<A> B> Term operator<=(const A& a, const B& b) { return apply(Op::LessEqual, a, b); }
template <class A, EitherIsTerm<A> B> Term equal(const A& a, const B& b) { return apply(Op::Equal, a, b); }
template <class A, EitherIsTerm<A> B> Term unequal(const A& a, const B& b) { return apply(Op::NotEqual, a, b); }
template <class A, EitherIsTerm<A> B> Term least(const A& a, const B& b) { return apply(Op::Min, a, b); }
template <class A, EitherIsTerm<A> B> Term greatest(const A& a, const B& b) { return apply(Op::Max, a, b); }
// clang-format on

template <class A, EitherIsTerm<A> B>
Term pick(const Term& condition, const A& if_true, const B& if_false) {
  const Term model = term_among(if_true, if_false);
  const Values args = {condition.value, model.like(if_true).value, model.like(if_false).value};
  return {model.builder, model.builder->apply(Op::Select, args)};
}

/// A test as an Int32: 1 or 0.
inline Term count_of(const Term& condition) {
  return pick(condition, Term{condition.builder, condition.builder->literal(Scalar::Int32, 1)}, 0);
}

/// a b + c, rounded once.
inline Term fused(const Term& a, const Term& b, const Term& c) {
  return {a.builder, a.builder->apply(Op::Fma, {a.value, b.value, c.value})};
}

/// An Int32's bits moved right, with zeros moving in.
inline Term shifted_down(const Term& x, int bits) { return x >> bits & (INT32_MAX >> (bits - 1)); }

}  // namespace pinion::ops
