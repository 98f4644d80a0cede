// Which whole results each family's rules allow.
#pragma once

#include "reference/judge/family_judge.h"

namespace tiebreak {

const FamilyJudge& ReduceJudge();
const FamilyJudge& GatherJudge();
const FamilyJudge& OffsetsJudge();
const FamilyJudge& ScatterJudge();
const FamilyJudge& PoolJudge();
const FamilyJudge& LossJudge();
const FamilyJudge& ScanJudge();
const FamilyJudge& SelectJudge();
const FamilyJudge& RouteJudge();
const FamilyJudge& SearchJudge();

inline constexpr FamilyTable<const FamilyJudge& (*)()> kJudges({
    {Family::kReduce, ReduceJudge},
    {Family::kGather, GatherJudge},
    {Family::kOffsets, OffsetsJudge},
    {Family::kScatter, ScatterJudge},
    {Family::kPool, PoolJudge},
    {Family::kLoss, LossJudge},
    {Family::kScan, ScanJudge},
    {Family::kSelect, SelectJudge},
    {Family::kRoute, RouteJudge},
    {Family::kSearch, SearchJudge},
});

inline const FamilyJudge& JudgeOf(Op op) { return kJudges[Info(op).family](); }

}  // namespace tiebreak
