// Gives each pixel its object's number. Macros: those of mask_pieces.cl.
#include "filters/forest_nodes.cl"
#include "filters/mask_pieces.cl"

kernel void draw_labels(Batch batch, global T* restrict out, Layout mask, global const uint* restrict bits,
                        global const uint* restrict parents) {
  FOR_EACH_PIECE(piece) {
    const uint word = piece.id / PIECES, all = bits[word], mine = piece_bits(all, piece);
    Ints labels = 0;
    for (uint rest = run_starts(mine); rest != 0; rest &= rest - 1) {
      const int first = lowest_bit(rest);
      const int label = object_number(parents, mask, node_at(word, all, (piece.x & 31) + first));
      labels = LANE >= first ? (Ints)label : labels;
    }
    write_values(out, mask, piece, flags_of(mine) ? CONVERT(T, labels) : (Values)0);
  }
}
