"""An OpenCL argmax with one work-group for each row. With no GPU, PoCL runs it."""

import numpy as np
import pyopencl as cl
import pytest

import tiebreak

GROUP = 32
SOURCE = """
kernel void argmax_rows(global const float* x, int length, global int* out) {
  local int places[GROUP];
  global const float* row = x + get_group_id(0) * length;
  const int lane = get_local_id(0);
  int best = min(lane, length - 1);
  for (int i = lane; i < length; i += GROUP) {
    if (row[i] > row[best]) best = i;
  }
  places[lane] = best;
  for (int gap = GROUP / 2; gap > 0; gap /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < gap) {
      const int mine = places[lane], theirs = places[lane + gap];
      if (row[theirs] > row[mine] || (COMPARE_PLACES && row[theirs] == row[mine] && theirs < mine))
        places[lane] = theirs;
    }
  }
  if (lane == 0) out[get_group_id(0)] = places[0];
}
"""


@pytest.fixture(scope="module")
def queue():
    return cl.CommandQueue(cl.create_some_context(interactive=False))


def argmax_on(queue, compare_places):
    options = [f"-DGROUP={GROUP}", f"-DCOMPARE_PLACES={int(compare_places)}"]
    argmax_rows = cl.Program(queue.context, SOURCE).build(options).argmax_rows

    @tiebreak.kernel(
        "argmax",
        types="f32",
        rank=2,
        axis=-1,
        layout="contiguous",
        rows=range(1, 257),
        values="nan",
    )
    def opencl_argmax(x):
        out = np.empty(len(x), np.int32)
        source = cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=x)
        result = cl.Buffer(queue.context, cl.mem_flags.WRITE_ONLY, out.nbytes)
        argmax_rows(queue, (len(x) * GROUP,), (GROUP,), source, np.int32(x.shape[1]), result)
        cl.enqueue_copy(queue, out, result)
        return out

    return opencl_argmax


def test_opencl_argmax(queue):
    tiebreak.check(argmax_on(queue, compare_places=True), timeout=30)


def test_a_tree_that_compares_only_values_loses_the_first_tie(queue):
    with pytest.raises(AssertionError, match="argmax/wrong-value/f32/tie"):
        tiebreak.check(argmax_on(queue, compare_places=False), timeout=30)
