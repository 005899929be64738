"""The column indices of the time-function table: each column is a quantity measured over time."""

# What DTW aligns: the position relative to the adjacent letters, and the direction.
LOCAL_X, LOCAL_Y, COS, SIN = 0, 1, 2, 3
SPEED, TANGENTIAL_ACCELERATION, NORMAL_ACCELERATION = 4, 5, 6
HORIZONTAL_SPEED, VERTICAL_SPEED, ANGULAR_VELOCITY = 7, 8, 9
ACCELERATION, HORIZONTAL_ACCELERATION, VERTICAL_ACCELERATION = 10, 11, 12
TANGENTIAL_JERK, NORMAL_JERK, JERK, VERTICAL_JERK = 13, 14, 15, 16
X, Y = 17, 18
# The pressure's rank and its derivatives are invariant to the pen's pressure curve.
PRESSURE_RANK, PRESSURE_DERIVATIVE, COARSE_PRESSURE_DERIVATIVE = 19, 20, 21
PRESSURE_SECOND_DERIVATIVE, ABSOLUTE_PRESSURE = 22, 23

COLUMN_COUNT = 24
SHAPE_COLUMNS = slice(LOCAL_X, SIN + 1)
