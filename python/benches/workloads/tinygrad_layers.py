"""A step of training for a small convolutional network, and a layer of a transformer."""

from tinygrad import Tensor, dtypes


def convolutional_step() -> None:
    images, labels = Tensor.empty(32, 1, 28, 28), Tensor.empty(32, dtype=dtypes.int32)
    weights = [Tensor.empty(16, 1, 5, 5), Tensor.empty(32, 16, 3, 3), Tensor.empty(800, 10)]
    hidden = images.conv2d(weights[0]).relu().max_pool2d()
    hidden = hidden.conv2d(weights[1]).relu().max_pool2d()
    loss = (hidden.flatten(1) @ weights[2]).sparse_categorical_crossentropy(labels)
    loss.realize(*loss.gradient(*weights))


def transformer_layer() -> None:
    def matrix(rows: int, columns: int) -> Tensor:
        return Tensor.empty(rows, columns, dtype=dtypes.half)

    tokens = matrix(256, 256)
    q, k, v = ((tokens @ matrix(256, 256)).reshape(256, 4, 64).transpose(0, 1) for _ in range(3))
    tokens = tokens + q.scaled_dot_product_attention(k, v).transpose(0, 1).reshape(256, 256)
    ((tokens.layernorm() @ matrix(256, 1024)).silu() @ matrix(1024, 256)).realize()


if __name__ == "__main__":
    convolutional_step()
    transformer_layer()
